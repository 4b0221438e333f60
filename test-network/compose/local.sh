#!/bin/sh
# Runs a city, a district and an audit node in containers on this machine.
# Usage: local.sh up | down      Needs Docker, and the image that the Dockerfile here builds.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
DATA=${DATA:-$PWD/catalogchain-network}
OWNER=$(id -u):$(id -g)
export DATA OWNER

network() {
	docker run --rm --user "$OWNER" --volume "$DATA:/network" --workdir /network catalogchain catalogchain network "$@"
}

compose() {
	port=8443
	for node in city district audit; do
		NODE=$node GATEWAY_PORT=$port PUBLIC_URL=https://localhost:$port \
			docker compose -f "$here/compose.yaml" -f "$here/local.yaml" "$@"
		port=$((port + 1))
	done
}

found() {
	network init city --name 市级节点 --kind city --prefix 310 --host city --orderers 1 --supervised --data .
	network init district --name 区级节点 --kind district --prefix 311 --host district --orderers 1 --supervised --data .
	network init audit --name 审计节点 --kind audit --prefix 319 --host audit --orderers 1 --supervised --data .
	network found city.request.json district.request.json audit.request.json
}

case ${1:-} in
up)
	mkdir -p "$DATA"
	[ -f "$DATA/invitation.json" ] || found
	network join invitation.json --yes --data .
	docker network inspect catalogchain >/dev/null 2>&1 || docker network create catalogchain
	# No node can finish joining until a majority has started.
	compose up --detach admin
	compose up --detach
	;;
down)
	compose down
	;;
*)
	echo "usage: $0 up | down" >&2
	exit 2
	;;
esac
