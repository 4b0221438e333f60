# For a node on a machine of its own: the orderer, the peer and the gateway are published.
services:
  host:
    ports: ["7050:7050", "7051:7051", "8443:8443"]
