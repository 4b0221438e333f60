# What the pages' scripts are written in. Bash reads it before each; see README.md.
unset BASH_ENV
set -Eeuo pipefail
shopt -s inherit_errexit
failed() { echo "$page.sh:${BASH_LINENO[-2]}: failed at $1" >&2; }
trap 'failed "$BASH_COMMAND"' ERR
trap 'for server in "${servers[@]}"; do kill -KILL $server && wait $server || true; done' EXIT

# No server takes a usual port, and curl fails when a request is refused.
export CATALOGCHAIN_LISTEN=127.0.0.1:0 CATALOGCHAIN_QUEUE_LISTEN=127.0.0.1:0
printf '%s\n' silent show-error fail-with-body > ~/.curlrc

out=$TMPDIR/out # what the last step printed
declare -A meanings tokens
servers=()

## Steps

# means EXAMPLE REAL: from here on, the one is typed as the other.
means() { meanings[$1]=${2:?nothing stands for $1}; }

# filled TEXT: in one pass and by the longest match, since a real id may look like an example.
filled() {
	local rest=$1 example match
	while [[ $rest ]]; do
		match=
		for example in "${!meanings[@]}"; do
			if [[ $rest == "$example"* && ${#example} -gt ${#match} ]]; then match=$example; fi
		done
		if [[ $match ]]; then
			printf %s "${meanings[$match]}"
			rest=${rest:${#match}}
		else
			printf %s "${rest:0:1}"
			rest=${rest:1}
		fi
	done
}

# prepare COMMAND sets $typed, unless that would reach beyond the test's own servers and folders.
prepare() {
	typed=$(filled "$1")
	echo "\$ $typed"
	local others=${typed//"$HOME"/} outside='([0-9]+\.){3}[0-9]|\.example|localhost|://[^:/ ]|host[ =][^ -]|[ =]/(etc|srv|usr|var)/'
	others=${others//"$demo"/}
	if [[ ${others//127.0.0.1/} =~ $outside ]]; then
		echo "say what \"${BASH_REMATCH[0]}\" means" >&2
		return 1
	fi
}

ends() {
	local status=0
	prepare "$2"
	eval "$typed" > "$out" 2>&1 || status=$?
	head -n 40 "$out"
	((status == $1))
}
run() { ends 0 "$1"; }
fails() { ends 1 "$1"; }
exempt() { :; }

# start COMMAND sets $url, and $log to the file of what the server prints.
start() {
	prepare "$1"
	log=$(mktemp)
	eval "exec $typed" > "$log" 2>&1 &
	servers+=($!)
	await ready $!
	url=$(sed -n 's/^catalogchain is ready at //p' "$log")
}
ready() { grep -q '^catalogchain is ready at ' "$log" || { kill -0 "$1" || { cat "$log"; exit 1; }; false; }; }

stop() {
	while ((${#servers[@]})); do
		kill "${servers[-1]}"
		wait "${servers[-1]}"
		unset 'servers[-1]'
	done
}

# await CONDITION... gives up only when the script has ended; the test limits that.
await() { until "$@"; do kill -0 $$; sleep 0.1; done; }

# said TEXT: the last step printed it. field LABEL: what it printed after that label.
said() { grep -qF -- "$1" "$out"; }
field() { sed -n "s/^$1: *//p" "$out" | grep .; }

## People

# at FOLDER: the demo that the next commands go to. as USERNAME: who types them.
at() {
	local name token
	{
		read -r CATALOGCHAIN_URL
		while read -r name token; do tokens[$name]=$token; done
	} < <(jq -r '.url, (.accounts[] | "\(.name) \(.token)")' "$1/demo.json")
	export CATALOGCHAIN_URL
}
as() { export CATALOGCHAIN_TOKEN=${tokens[$1]}; }
at "$demo"
as market.clerk

password=Harbour-lantern-42
first_link() { grep -o -m 1 'https://[^ ]*/link/[^ ]*' "$log"; }

# enrolling answers a command that asks for a new password, shows a key, and asks for its code.
enrolling() {
	echo $password
	await grep -qs 'Add this key' "$out"
	sed -n 's/^Add this key.*: //p' "$out" | tr -d ' ' > ~/phone
	next_code
}
next_code() { curl "$desk/code/$(< ~/phone)"; }

## Things. The market regulator provides, and $consumer consumes.

consumer=labour
today=$(TZ=CST-8 date +%F)

# by USERNAME ARGUMENT... runs a command of the script's own. get PATH USERNAME ARGUMENT... picks from its answer.
by() { CATALOGCHAIN_TOKEN=${tokens[$1]} catalogchain "${@:2}"; }
get() { by "${@:2}" --json | jq -er ".$1"; }

# workbook FILE LINE... saves lines of CSV as a workbook.
workbook() { printf '%s\n' "${@:2}" | curl --data-binary @- -o "$1" "$desk/workbook"; }

# publish NAME ITEMS [GRADE] sets $code.
publish() {
	cat > "$TMPDIR/entry.json" <<-JSON
		{"content": {"name": "$1 $page", "abstract": "手册中的示例", "category": "部门信息资源", "format": "database", "cycle": "daily",
		"sharing": "conditional", "sharing_conditions": "用于履行法定职责", "opening": "none", "grade": "${3:-general-1}",
		"sharing_modes": ["file", "table", "interface", "queue", "sandbox", "check", "intersection"],
		"secrecy_assessed": true, "privacy_assessed": true, "items": [$2]}}
	JSON
	code=$(get code market.clerk catalog create "$TMPDIR/entry.json")
	by market.clerk catalog submit "$code"
	by market.head catalog sign "$code"
	by reviewer catalog publish "$code"
}

# collect LINE... gives $code a batch, and sets $task.
collect() {
	printf '%s\n' "$@" > "$TMPDIR/rows.csv"
	task=$(get id market.clerk task start "$code" --mode merge)
	by market.clerk task upload "$task" "$TMPDIR/rows.csv"
}

# firms and people publish the entry that most examples name.
firm_rows=(统一社会信用代码,企业名称,住所,区划代码 91310000MA1FL00000,远帆食品,科创大道50号,310104)
firms() {
	publish 企业名录 '{"name": "统一社会信用代码", "type": "string", "length": 18, "key": true, "check": "none", "grade": "general-1"},
		{"name": "企业名称", "type": "string", "length": 100, "grade": "general-1"},
		{"name": "住所", "type": "string", "length": 100, "grade": "general-1"},
		{"name": "区划代码", "field": "district", "type": "string", "length": 6, "grade": "general-1"}'
	means 310001003/000012 "$code"
}
people_rows=(编号,姓名,身份证号,区划代码 001,张三,11010519491231002X,310104 002,李四,110105194912310038,310105)
people() {
	publish 补贴名单 '{"name": "编号", "type": "string", "key": true, "grade": "general-1"},
		{"name": "姓名", "type": "string", "grade": "general-2", "personal": "personal"},
		{"name": "身份证号", "type": "string", "grade": "general-4", "personal": "sensitive"},
		{"name": "区划代码", "type": "string", "grade": "general-1"}' general-4
	means 310001003/000012 "$code"
}

# granted [FLAG...] sets $grant to one on $code.
granted() {
	grant=$(get id $consumer.clerk grant apply "$code" --basis 社会保险法 --scenario "$page" "$@")
	by $consumer.head grant sign "$grant"
	by market.head grant approve "$grant"
}

# calling registers an application with an interface grant on $code, and sets $secret.
calling() {
	by $consumer.clerk app create "$page"
	granted --mode interface --app "$page"
	secret=$(get secret $consumer.clerk app credential "$page" --grant "$grant")
}

# database USERNAME adds the page's PostgreSQL as a source, and prints its id.
database() {
	get id "$1" source add "$page" --kind postgresql --host 127.0.0.1 --port "$db_port" --database postgres \
		--user "$db_user" --ca <(echo "$db_ca") <<< "$db_password"
}
sql() { psql -X -q -v ON_ERROR_STOP=1 "$db_url" "$@"; }

# offer FOLDER puts firm_rows on the page's SFTP server, by Shanghai's convention.
offer() {
	mkdir -p "$sftp_root$1"
	printf '%s\n' "${firm_rows[@]}" > "$sftp_root$1/rows.csv"
	printf 'count=1\nsize=%d\n' "$(wc -c < "$sftp_root$1/rows.csv")" > "$sftp_root$1/rows.chk"
	chmod -R a+rwX "$sftp_root"
	echo "$sftp_key" > ~/front.key
}
