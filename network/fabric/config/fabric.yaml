# Written by `catalogchain network`; changes are lost. Paths are relative to this file.
channel: "{{.Channel}}"
chaincode: "{{.Chaincode}}"
msp_id: "{{.Node.ID}}"
certificate: gateway/msp/signcerts/cert.pem
key: gateway/msp/keystore/key.pem
peers:
  - address: "127.0.0.1:{{.Node.PeerPort}}"
    msp_id: "{{.Node.ID}}"
    tls_ca: members/{{.Node.ID}}.pem
{{- range .Others}}
  - address: "{{.Peer}}"
    msp_id: "{{.MSPID}}"
    tls_ca: members/{{.MSPID}}.pem
{{- end}}
