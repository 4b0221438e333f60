# Settings of `catalogchain serve --config FILE`. Remove the # before a setting to give it.
#
# Each is also a flag and an environment variable: public-url is --public-url and
# CATALOGCHAIN_PUBLIC_URL. A flag comes before a variable, and a variable before this file.
# A relative path starts from this file's folder. `catalogchain config check` names any mistake.
#
# A password is never a flag. Give it here, if only the node's user and group can read this file;
# or in its variable; or in a file of its own, named by the same setting with -file at its end.

## Where the data is

# The node's folder: keys, index and, by default, ledger, database and lake.
#data: /var/lib/catalogchain

# The profile of a Hyperledger Fabric network. By default the ledger is embedded in the node.
#fabric: /etc/catalogchain/fabric.yaml

## Several gateways for one node

# The node's PostgreSQL database, as postgres://USER:PASSWORD@HOST:5432/NAME?sslmode=verify-full.
# By default it is SQLite in the node's folder; `catalogchain move database` moves that.
#database-file: /etc/catalogchain/database

# An S3-compatible store for the lake, with its key, and its authority if the system does not trust
# it. By default the lake is in the node's folder; `catalogchain move lake` moves that.
#lake: https://objects.example/catalogchain/lake
#lake-access-key: catalogchain
#lake-secret-key-file: /etc/catalogchain/lake-secret-key
#lake-ca: /etc/catalogchain/lake-ca.pem

# This gateway's name among the node's. By default, the host's.
#gateway-name: gateway-1

# Only answer requests, and leave jobs and schedules to the node's other gateways.
#no-work: false

## The console and the API

# Where to listen. The default is this machine only; ":8443" is every interface.
#listen: 127.0.0.1:8443

# The address that users type, with no path. It starts every link, and is named in the node's own
# certificate. By default it is made from listen.
#public-url: https://catalog.example:8443

# A certificate chain and its key, in PEM, read again every ten minutes. By default the node issues
# its own, and users must trust tls/ca.pem in its folder.
#tls-cert: /etc/catalogchain/cert.pem
#tls-key: /etc/catalogchain/key.pem

# Plain HTTP, for a proxy on this machine. It is refused on any address but loopback.
#http: false

# Proxies whose X-Forwarded-For is believed, as addresses or ranges. By default, none.
#trusted-proxy: [127.0.0.1, 10.1.2.0/24]

# How long to go on answering after a stop signal, while /readyz says 503. Behind a load balancer,
# give it the time that it takes to notice, such as 10s.
#drain: 0s

## Signing in

# level3 asks every account for a second factor and a security administrator's approval, and lets
# passwords and unused accounts expire. basic does not, unless the published policy says so.
#sign-in: level3

# An OpenID Connect provider, for single sign-on. Register public-url + /sso/callback there, and put
# its host on the allow-list. By default, none.
#oidc-issuer: https://id.example
#oidc-client-id: catalogchain
#oidc-client-secret-file: /etc/catalogchain/oidc-secret
#oidc-ca: /etc/catalogchain/oidc-ca.pem

# The class by which that provider says it checked two factors, if it does not say "mfa" in amr.
#oidc-acr: urn:example:two-factors

## The embedded ledger

# The node's name, and the 3 to 8 digits that start its agency ids and entry codes. Both are fixed
# at the first start.
#node-name: 市级节点
#prefix: 310

# Where the ledger also serves districts and stock Fabric clients, over TLS, and the names by which
# they reach it. By default it serves only this node.
#ledger-listen: ":7051"
#ledger-host: [catalog.example]

## Other nodes

# Where to answer the chain's other nodes, over mutual TLS, and the address by which they reach
# that. By default no data crosses to them.
#node-listen: ":9443"
#node-address: catalog.example:9443

## Keys

# The key that locks the node's other keys. It is made if it is not there, and must lie outside the data folder.
#master-key: /etc/catalogchain/master.key

# What a new node encrypts and digests with: aes-256-gcm or sm4-gcm, and sha256 or sm3. Later, `keys rotate` changes them.
#cipher: aes-256-gcm
#digest: sha256

## The message queue

# Outside brokers, as nats://a:4222,b:4222 or kafka://a:9093. By default NATS JetStream is embedded.
#queue: kafka://broker-a:9093,broker-b:9093

# The node's account there, and their authority if the system does not trust it.
#queue-user: catalogchain
#queue-password-file: /etc/catalogchain/queue-password
#queue-ca: /etc/catalogchain/queue-ca.pem

# Where consumers read NATS topics, once a grant has one. By default, port 4222 of listen's host.
#queue-listen: ":4222"

## Backups

# The public keys that backups are encrypted to, from `catalogchain key new -o FILE`. Keep the
# private keys off this machine: any one of them opens a backup, and nothing else does.
#backup-key: [age1...]

# A folder on another disk. With it the server writes a backup each day at this hour, by China
# Standard Time, and deletes those older than so many days; 0 keeps them all.
#backup-dir: /var/backups/catalogchain
#backup-hour: 1
#backup-keep-days: 14

# Leave out a lake in S3 whose bucket is copied by other means.
#backup-without-lake: false
