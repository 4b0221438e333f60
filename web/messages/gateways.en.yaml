gateways.title: Gateways
gateways.shared: These gateways are running now. When one stops, the others take over its work.
gateways.alone: This node has one gateway. To run several, move its database to PostgreSQL and its lake to an object store.
gateways.name: Name
gateways.duty: Does
gateways.started: Running since
gateways.id: Run
gateways.self: This one
gateways.works: Requests, jobs and schedules
gateways.answers: Requests only
