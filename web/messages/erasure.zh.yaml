event.kind.erasure: 数据删除
