version: "2"

linters:
  default: standard
  disable:
    - govet # go vet runs by itself
  enable:
    - bodyclose
    - depguard
    - durationcheck
    - errorlint
    - gocyclo
    - gosec
    - misspell
    - nilerr
    - nolintlint
    - rowserrcheck
    - unconvert
    - usetesting
    - wastedassign

  settings:
    errcheck:
      exclude-functions:
        # It fails the test itself, and returns the expected refusal for those who want more of it.
        - (*github.com/catalogchain/catalogchain/test-network/harness.User).Refused
    gocyclo:
      min-complexity: 30
    gosec:
      excludes:
        - G104 # errcheck does this
        - G115 # flags every integer conversion
        - G204 # running programs,
        - G304 # and opening files, that the operator names
        - G407 # takes a self-drawn nonce, or a key used once, for a fixed one
        - G703
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports run one way. In each rule the longest matching prefix decides, and $ ends a path.
    depguard:
      rules:
        proto:
          list-mode: lax
          files: ["${base-path}/proto/**"]
          allow: [github.com/catalogchain/catalogchain/proto]
          deny:
            - {pkg: github.com/catalogchain/catalogchain, desc: proto imports nothing else of ours}
        chaincode:
          list-mode: lax
          files: ["${base-path}/chaincode/**", "!$test"]
          allow: [github.com/catalogchain/catalogchain/chaincode, github.com/catalogchain/catalogchain/proto]
          deny:
            - {pkg: github.com/catalogchain/catalogchain, desc: chaincode imports only proto}
            - {pkg: math/rand, desc: every endorser must get the same result}
            - {pkg: crypto/rand, desc: every endorser must get the same result}
        rules:
          list-mode: lax
          files: ["${base-path}/chaincode/rules/**", "!$test"]
          deny:
            - {pkg: github.com/hyperledger, desc: the rules are free of the shim}
        network:
          list-mode: lax
          files: ["${base-path}/network/**", "!$test"]
          allow: [github.com/catalogchain/catalogchain/network]
          deny:
            - {pkg: github.com/catalogchain/catalogchain, desc: network knows no catalog concept}
        gateway:
          list-mode: lax
          files: ["${base-path}/gateway/**", "!$test", "!**/gatewaytest/**"]
          allow:
            - github.com/catalogchain/catalogchain/gateway
            - github.com/catalogchain/catalogchain/proto
            - github.com/catalogchain/catalogchain/chaincode/rules
            - github.com/catalogchain/catalogchain/network/blocks
          deny:
            - {pkg: github.com/catalogchain/catalogchain, desc: "gateway imports only proto, chaincode/rules and network/blocks"}
        use-cases:
          list-mode: lax
          files: ["${base-path}/gateway/**", "!$test", "!**/gateway/{api,client,sample,gatewaytest}/**"]
          deny:
            - {pkg: github.com/catalogchain/catalogchain/gateway/api, desc: "the API calls use cases, never the reverse"}
            - {pkg: github.com/catalogchain/catalogchain/gateway/client, desc: "the API calls use cases, never the reverse"}
            - {pkg: github.com/catalogchain/catalogchain/gateway/server, desc: use cases know nothing of HTTP}
            - {pkg: github.com/gin-gonic/gin, desc: use cases know nothing of HTTP}
        stores:
          list-mode: lax
          files: ["${base-path}/gateway/{access,cluster,durable,index,jobs,keys,lake,ledger,notes,page,platform,recent,s3,search,store,tabular,wait}/**", "!$test"]
          allow:
            - github.com/catalogchain/catalogchain/gateway/access
            - github.com/catalogchain/catalogchain/gateway/cluster
            - github.com/catalogchain/catalogchain/gateway/durable
            - github.com/catalogchain/catalogchain/gateway/index
            - github.com/catalogchain/catalogchain/gateway/jobs
            - github.com/catalogchain/catalogchain/gateway/keys
            - github.com/catalogchain/catalogchain/gateway/lake
            - github.com/catalogchain/catalogchain/gateway/ledger
            - github.com/catalogchain/catalogchain/gateway/notes
            - github.com/catalogchain/catalogchain/gateway/page
            - github.com/catalogchain/catalogchain/gateway/recent
            - github.com/catalogchain/catalogchain/gateway/search
            - github.com/catalogchain/catalogchain/gateway/store
            - github.com/catalogchain/catalogchain/gateway/tabular
            - github.com/catalogchain/catalogchain/gateway/wait
          deny:
            - {pkg: github.com/catalogchain/catalogchain/gateway, desc: stores do not import use cases}
        web:
          list-mode: lax
          files: ["${base-path}/web/**", "!$test"]
          allow:
            - github.com/catalogchain/catalogchain/gateway
            - github.com/catalogchain/catalogchain/proto
            - github.com/catalogchain/catalogchain/chaincode/rules
          deny:
            - {pkg: github.com/catalogchain/catalogchain, desc: the console calls the gateway's use cases}
            - {pkg: github.com/catalogchain/catalogchain/gateway/api, desc: "the console calls use cases, not the API"}
            - {pkg: github.com/catalogchain/catalogchain/gateway/store, desc: "the console calls use cases, not the database"}

  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests use seeded random numbers, fixed passwords and temporary files on purpose.
      - {path: '_test\.go$|^test-network/', linters: [gosec]}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
