run 'open-data dcat'
grep -q 空气质量日报 catalog.jsonld
