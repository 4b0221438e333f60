exempt 'go test' 'runs the tests themselves'
exempt 'scripts/bench soak' 'runs a benchmark'
