ring.title: 密钥管理
ring.state.settled: 正常
ring.state.rewrapping: 轮换中
ring.state.rewrapped: 旧密钥可销毁
ring.state.destroying: 正在销毁旧密钥
ring.no_master: 密钥以明文存放在数据目录中，取得该目录即可读取数据。请用 master-key 设置指定目录之外的主密钥文件后启动服务。
ring.unreadable: 有 {{.Number}} 个文件或数据项无法用任何密钥打开，详见服务器日志。
ring.cipher: 加密算法
ring.digest: 摘要算法
ring.master: 主密钥
ring.files: 已轮换文件
ring.secrets: 已轮换机密项
ring.key: 密钥
ring.made: 生成时间
ring.in_use: 使用中
ring.kept: 保留中
ring.destroyed: 已销毁
ring.rotate: 轮换密钥
ring.confirm: 确认
ring.about: 生成新密钥，并在不停机的情况下让所有文件和机密项改用新密钥。所选算法用于此后的数据。
ring.rotated: 新密钥已启用。
ring.destroy: 销毁旧密钥
ring.destroy_confirm: 销毁后，轮换之前复制的数据湖或数据库只能用当时的密钥副本读取。是否继续？
ring.destroy_begun: 确认没有数据使用旧密钥后即予销毁。
