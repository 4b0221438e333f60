as transport.clerk; run 'catalog template'
# As on the page, one row has a misspelt cycle.
workbook catalog.xlsx 信息资源名称,更新周期 公交站点,每日 公交班次,每曰
fails '--dry-run'
fails '--json'
said '"created": 1'
said 每曰
