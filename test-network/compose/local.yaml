# For several nodes on one machine: each has its id as its --host, and only its gateway is
# published, on loopback at GATEWAY_PORT.
services:
  host:
    ports: ["127.0.0.1:${GATEWAY_PORT:?}:8443"]
    networks:
      catalogchain:
        aliases: ["${NODE}"]

networks:
  catalogchain:
    external: true
