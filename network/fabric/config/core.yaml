# Written by `catalogchain network`; changes are lost. Paths are relative to this folder.
peer:
  id: "peer.{{.Node.ID}}"
  networkId: catalogchain
  listenAddress: "{{.Listen}}:{{.Node.PeerPort}}"
  address: "{{.Address}}"
  # The peer dials the chaincode, so nothing uses this listener.
  chaincodeListenAddress: 127.0.0.1:0
  chaincodeAddress: 127.0.0.1:0
  fileSystemPath: data
  localMspId: "{{.Node.ID}}"
  localMspType: bccsp
  mspConfigPath: msp
  BCCSP:
    Default: SW
    SW: {Hash: SHA2, Security: 256}
  tls:
    enabled: true
    cert: {file: tls/signcerts/cert.pem}
    key: {file: tls/keystore/key.pem}
    rootcert: {file: tls/tlscacerts/ca.pem}
  authentication:
    timewindow: 15m
  keepalive:
    interval: 60s
    timeout: 20s
    minInterval: 5s
    client: {interval: 10s, timeout: 10s}
    deliveryClient: {interval: 10s, timeout: 10s}
  gateway:
    enabled: true
    endorsementTimeout: 30s
    broadcastTimeout: 30s
    dialTimeout: 10s
  discovery:
    enabled: true
    authCacheEnabled: true
    authCacheMaxSize: 1000
    authCachePurgeRetentionRatio: 0.75
  # Gossip only finds endorsers; blocks come from the orderers. Until it has found them no write
  # succeeds, so it runs faster than Fabric's defaults. It is no quicker to give a peer up.
  gossip:
    externalEndpoint: "{{.Address}}"
    orgLeader: true
    useLeaderElection: false
    aliveTimeInterval: 2s
    aliveExpirationTimeout: 25s
    reconnectInterval: 1s
    maxConnectionAttempts: 1000000
    pullInterval: 1s
    digestWaitTime: 300ms
    requestWaitTime: 1500ms
    responseWaitTime: 2s
    publishStateInfoInterval: 1s
    requestStateInfoInterval: 1s
    dialTimeout: 3s
    connTimeout: 5s
    state: {enabled: false}
    pvtData:
      pullRetryThreshold: 0s
      transientstoreMaxBlockRetention: 20000
      pushAckTimeout: 3s
      reconciliationEnabled: false
      implicitCollectionDisseminationPolicy: {requiredPeerCount: 0, maxPeerCount: 0}
  deliveryclient:
    blockGossipEnabled: false
    connTimeout: 3s
    minimalReconnectInterval: 100ms
    reConnectBackoffThreshold: 2s
    reconnectTotalTimeThreshold: 3600s
    blockCensorshipTimeoutKey: 30s
    policy: cluster
    addressOverrides:
{{- range .Redirects}}
      - {from: "{{.From}}", to: "{{.To.Address}}", caCertsFile: ../members/{{.To.MSPID}}.pem}
{{- end}}
  handlers:
    authFilters: [{name: DefaultAuth}, {name: ExpirationCheck}, {name: TimeWindowCheck}]
    decorators: [{name: DefaultDecorator}]
    endorsers: {escc: {name: DefaultEndorsement}}
    validators: {vscc: {name: DefaultValidation}}
  limits:
    concurrency: {endorserService: 2500, deliverService: 2500, gatewayService: 2500}
  maxRecvMsgSize: 104857600
  maxSendMsgSize: 104857600
chaincode:
  externalBuilders: [{name: service, path: ./builder}]
  installTimeout: 60s
  startuptimeout: 60s
  executetimeout: 30s
  mode: net
  system: {_lifecycle: enable, cscc: enable, qscc: enable}
  runtimeParams:
    useWriteBatch: true
    maxSizeWriteBatch: 1000
    useGetMultipleKeys: true
    maxSizeGetMultipleKeys: 1000
ledger:
  state: {stateDatabase: goleveldb, totalQueryLimit: 100000}
  # Each record names its revision before, and gateways index history from the blocks.
  history: {enableHistoryDatabase: false}
operations:
  listenAddress: "127.0.0.1:{{.Node.PeerMetricsPort}}"
  tls:
    enabled: true
    cert: {file: tls/signcerts/cert.pem}
    key: {file: tls/keystore/key.pem}
    clientAuthRequired: true
    clientRootCAs: {files: [tls/tlscacerts/ca.pem]}
metrics:
  provider: prometheus
