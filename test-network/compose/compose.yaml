# One node, made by `catalogchain network init NODE --supervised --orderers 1 --host HOST` and
# `network join`. See "Containers" in docs/fabric.md.
#
#   NODE               the node's id
#   DATA               the folder that holds the node's folder
#   OWNER              the uid:gid that owns it
#   PUBLIC_URL         the address that users type, as in https://chain.city.example:8443
#   CHAINCODE_VERSION  the channel's, 1 at first
#
# Add hosts.yaml for a node on a machine of its own, or local.yaml for several on one.
name: catalogchain-${NODE:?}

# The parts share one network namespace, as they would share a machine. Each sees only its own keys.
x-part: &part
  network_mode: service:host
  user: ${OWNER:?}
  restart: unless-stopped
  stop_grace_period: 20s

services:
  # Holds the namespace, so that any part can restart alone.
  host:
    image: catalogchain
    command: [sleep, infinity]
    init: true
    restart: unless-stopped

  orderer:
    <<: *part
    image: hyperledger/fabric-orderer:3.1.5
    command: [orderer]
    working_dir: /network/${NODE}/orderer1
    environment:
      FABRIC_CFG_PATH: /network/${NODE}/orderer1
      FABRIC_LOGGING_SPEC: warn
    volumes:
      - ${DATA:?}/${NODE}/orderer1:/network/${NODE}/orderer1

  peer:
    <<: *part
    image: hyperledger/fabric-peer:3.1.5
    command: [peer, node, start]
    working_dir: /network/${NODE}/peer
    environment:
      FABRIC_CFG_PATH: /network/${NODE}/peer
      FABRIC_LOGGING_SPEC: warn
    volumes:
      - ${DATA}/${NODE}/peer:/network/${NODE}/peer
      - ${DATA}/${NODE}/members:/network/${NODE}/members:ro

  chaincode:
    <<: *part
    image: catalogchain
    command: [catalogchain-chaincode]
    working_dir: /chaincode
    env_file: ${DATA}/${NODE}/chaincode-catalogchain-${CHAINCODE_VERSION:-1}/service.env
    volumes:
      - ${DATA}/${NODE}/chaincode-catalogchain-${CHAINCODE_VERSION:-1}/tls:/chaincode/tls:ro

  # Joins the channel and ends when a write succeeds. Other commands run in it too:
  #   docker compose run --rm admin catalogchain network status --data /network
  admin:
    <<: *part
    image: catalogchain
    command: [catalogchain, network, up, --data, /network, --node, "${NODE}", --no-gateways]
    restart: on-failure
    working_dir: /network/${NODE}
    volumes:
      - ${DATA}:/network # whole, because commands keep their lock beside the node
    depends_on: [orderer, peer, chaincode]

  gateway:
    <<: *part
    image: catalogchain
    command: [catalogchain, serve, --data, gateway/data, --listen, ":8443", --public-url, "${PUBLIC_URL:?}", --fabric, fabric.yaml]
    working_dir: /network/${NODE}
    volumes:
      - ${DATA}/${NODE}/gateway:/network/${NODE}/gateway
      - ${DATA}/${NODE}/members:/network/${NODE}/members:ro
      - ${DATA}/${NODE}/fabric.yaml:/network/${NODE}/fabric.yaml:ro
    depends_on:
      admin: {condition: service_completed_successfully}
