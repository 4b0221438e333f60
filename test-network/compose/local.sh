#!/bin/sh
# Runs a city, a district and an audit node in containers on this machine.
# Usage: local.sh up | down [FOLDER]      Needs Docker, and the image that the Dockerfile here builds.
# Each node has a folder of its own in FOLDER (default catalogchain-containers), as if on its own host.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
folder=${2:-catalogchain-containers}
OWNER=$(id -u):$(id -g)
export OWNER

network() {
	docker run --rm --user "$OWNER" --volume "$folder:/work" --workdir /work catalogchain catalogchain network "$@"
}

compose() {
	port=8443
	for node in city district audit; do
		NODE=$node DATA=$folder/$node GATEWAY_PORT=$port PUBLIC_URL=https://localhost:$port \
			docker compose -f "$here/compose.yaml" -f "$here/local.yaml" "$@"
		port=$((port + 1))
	done
}

# init ID NAME PREFIX
init() {
	[ -d "$folder/$1/$1" ] ||
		network init "$1" --name "$2" --kind "$1" --prefix "$3" --host "$1" --orderers 1 --supervised --data "$1"
}

case ${1:-} in
up)
	mkdir -p "$folder"
	folder=$(cd "$folder" && pwd)
	init city 市级节点 310
	init district 区级节点 311
	init audit 审计节点 319
	[ -f "$folder/invitation.json" ] || network found city.request.json district.request.json audit.request.json
	for node in city district audit; do
		network join invitation.json --yes --data $node
	done
	docker network inspect catalogchain >/dev/null 2>&1 || docker network create catalogchain
	# No node can finish joining until a majority has started.
	compose up --detach admin
	compose up --detach
	echo "Each gateway's log has the link for its first administrator: docker logs catalogchain-city-gateway-1"
	;;
down)
	folder=$(cd "$folder" && pwd)
	compose down
	;;
*)
	echo "usage: $0 up | down [FOLDER]" >&2
	exit 2
	;;
esac
