exempt 'network migrate' 'needs a Fabric network: TestMigrationToFabric'
