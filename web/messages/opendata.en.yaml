opendata.title: Open data formats
opendata.about: Other catalogs can harvest the published data entries in these formats. They hold descriptions and no data, and need an account's token. For a public portal, filter by opening.
opendata.count: "Published data entries that match: {{.Total}}"
opendata.address: Address
opendata.format.dcat: DCAT 3, JSON-LD
opendata.format.gbt: GB/T 21063.3 core metadata, XML
opendata.ckan: A CKAN client can call package_search and package_show at this site address. Its API key is the word Bearer, a space and a token.
opendata.token: Make a token
