# Written by `catalogchain network`; changes are lost. Paths are relative to this folder.
General:
  ListenAddress: "{{.Listen}}"
  ListenPort: {{.Orderer.Port}}
  LocalMSPID: "{{.Node.ID}}"
  LocalMSPDir: msp
  BCCSP:
    Default: SW
    SW: {Hash: SHA2, Security: 256}
  TLS:
    Enabled: true
    Certificate: tls/signcerts/cert.pem
    PrivateKey: tls/keystore/key.pem
    RootCAs: [tls/tlscacerts/ca.pem]
  Cluster:
    SendBufferSize: 100
    ClientCertificate: tls/signcerts/cert.pem
    ClientPrivateKey: tls/keystore/key.pem
    ReplicationRetryTimeout: 1s
  Keepalive: {ServerMinInterval: 5s, ServerInterval: 60s, ServerTimeout: 20s}
  # An orderer that returns is heard again within seconds, however long it was away.
  Backoff: {BaseDelay: 200ms, Multiplier: 1.6, MaxDelay: 2s}
  Authentication: {TimeWindow: 15m}
  MaxRecvMsgSize: 104857600
  MaxSendMsgSize: 104857600
FileLedger:
  Location: data/blocks
Consensus:
  WALDir: data/wal
  SnapDir: data/snapshots
ChannelParticipation:
  Enabled: true
  MaxRequestBodySize: 16 MB
Admin:
  ListenAddress: "127.0.0.1:{{.Orderer.AdminPort}}"
  TLS:
    Enabled: true
    Certificate: tls/signcerts/cert.pem
    PrivateKey: tls/keystore/key.pem
    ClientAuthRequired: true
    ClientRootCAs: [tls/tlscacerts/ca.pem]
Operations:
  ListenAddress: "127.0.0.1:{{.Orderer.MetricsPort}}"
  TLS:
    Enabled: true
    Certificate: tls/signcerts/cert.pem
    PrivateKey: tls/keystore/key.pem
    ClientAuthRequired: true
    ClientRootCAs: [tls/tlscacerts/ca.pem]
Metrics:
  Provider: prometheus
