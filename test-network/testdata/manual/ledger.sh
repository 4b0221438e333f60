exempt 'go test' 'runs the tests themselves'
exempt 'go test' 'runs the tests themselves'
