todo.title: 待办事项
todo.overdue: 已逾期
todo.node: 全节点督办
todo.kind: 事项类型
todo.what: 事项
todo.whose: 办理方
todo.since: 收到日期
todo.due: 办理时限
todo.late: 已逾期
todo.last_day: 今日到期
todo.days_left: 剩 {{.Count}} 个工作日
todo.provisional: 暂定
todo.provisional_about: 工作日历尚无该年的正式节假日安排，日期可能调整。
todo.handle: 去办理
todo.finish: 标记办结
todo.finished: 已办结。
todo.extend: 延长 {{.Days}} 个工作日
todo.extended: 已延期。
todo.none: 暂无待办事项。有办理时限的事项会按到期先后在此列出。
webhook.title: Webhook
webhook.about: 可将您的通知、新待办和催办提醒同时推送到其他系统（如办公系统），每次推送均带签名。
webhook.url: 推送地址
webhook.url_hint: 该主机须已由系统管理员加入主机白名单。
webhook.replace: 保存并更换密钥
webhook.made: 已保存。请将以下密钥交给接收系统用于验签，此后不再显示。
webhook.last: 最近一次推送
webhook.never: 尚未推送。
webhook.received: 已接收
webhook.test: 发送测试消息
webhook.works: 测试消息已送达。
webhook.delete_confirm: 确定停止向该地址推送？
webhook.deleted: Webhook 已删除。
calendar.title: 工作日历
calendar.edited: "{{.Who}} 于 {{.When}} 修改"
calendar.missing_tag: 未录入
calendar.missing: 尚未录入 {{.Year}} 年的节假日安排。录入前按周一至周五计算，该年的办理时限标为暂定。
calendar.is_provisional: 该年安排为暂定，相关办理时限同样标为暂定。
calendar.rest: 休息日
calendar.makeup: 调休上班日
calendar.day.mon: 一
calendar.day.tue: 二
calendar.day.wed: 三
calendar.day.thu: 四
calendar.day.fri: 五
calendar.day.sat: 六
calendar.day.sun: 日
calendar.edit: 节假日安排
calendar.source: 依据文件
calendar.name: 节日
calendar.from: 开始日期
calendar.to: 结束日期
calendar.workdays: 调休上班日，如 2030-09-29, 2030-10-12
calendar.provisional: 正式通知尚未发布，暂定
calendar.save_hint: 保存后，在办事项的时限将重新计算。
calendar.saved: 工作日历已保存。
calendar.reset: 撤销本节点的修改
calendar.reset_confirm: 确定恢复为产品自带的安排？没有自带安排的年份将变为未录入。
