exempt 'network up' 'needs a Fabric network: TestFabricUpDownAndResume'
exempt 'network status' 'needs a Fabric network: TestFabricUpDownAndResume'
exempt 'network down' 'needs a Fabric network: TestFabricUpDownAndResume'

means chain.city.example 127.0.0.1
run 'network init city'
catalogchain network init district --name 区 --prefix 311 --host 127.0.0.1 --orderers 1 --peer-port 8051 --orderer-port 8050 --data district
catalogchain network init audit --name 审计局 --kind audit --prefix 319 --host 127.0.0.1 --orderers 1 --peer-port 9051 --orderer-port 9050 --data audit
run 'network found'
test -s invitation.json
exempt 'network join' 'needs a Fabric network: TestFabricAcrossHosts'

exempt 'network propose endorsers' 'needs a Fabric network: TestFabricChanges'
exempt 'network sign' 'needs a Fabric network: TestFabricChanges'
exempt 'network submit' 'needs a Fabric network: TestFabricChanges'

mkdir east
cd east
means chain.east.example 127.0.0.1
run 'network init east'
test -s east.request.json
exempt 'network propose add-node' 'needs a Fabric network: TestDistrictJoins'
exempt 'network sign' 'needs a Fabric network: TestDistrictJoins'
exempt 'network submit' 'needs a Fabric network: TestDistrictJoins'
exempt 'network invite' 'needs a Fabric network: TestDistrictJoins'
exempt 'network join' 'needs a Fabric network: TestDistrictJoins'

exempt 'network upgrade' 'needs a Fabric network: TestFabricChanges'
exempt 'network renew' 'needs a Fabric network: TestFabricCertificatesExpireAndAreRenewed'

run 'node='
run 'export FABRIC_LOGGING_SPEC'
exempt 'peer chaincode query' 'needs a Fabric network: TestStockClientsOnFabric'
run 'commands='
jq -e .commands <<< "$commands"
exempt 'peer chaincode invoke' 'needs a Fabric network: TestStockClientsOnFabric'

exempt 'docker build' 'needs Docker; no test runs it'
exempt 'local.sh up' 'needs Docker; TestComposeScriptFoundsThreeNodes runs its commands as plain processes'
exempt 'go test' 'runs the tests themselves'
exempt 'go test' 'runs the tests themselves'
