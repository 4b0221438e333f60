work.drafting: 部门编目
work.signing: 目录签批
work.reviewing: 目录审核
work.returned: 被退回的目录
work.drafts: 待提交的草稿
work.to_sign: 待签批的目录
work.to_review: 待审核的目录
work.updated: 更新日期
work.edit: 批量修改
work.edit_about: 留空的字段保持各目录原值不变；标签和所属职责与系统在原有基础上追加。
work.verify: 校验
work.compare: 对照
work.view: 显示方式
work.as_list: 列表
work.side_by_side: 逐条对照
work.everything: 选择本列表全部 {{.Total}} 条目录（含其他页）
work.done: 已处理 {{.Count}} 条目录。
work.partly: 成功 {{.Done}} 条，未通过 {{.Refused}} 条：
work.more_refused: 仅列出前 {{.Shown}} 条。
work.no_drafts: 没有草稿。可以新建目录、从表格导入，或探查数据库自动生成。
work.nothing_waits: 没有待办事项。申请流转到本环节后将显示在这里。
work.none_in_state: 没有处于该状态的目录，请切换其他页签。
work.only_empty: 只补空缺，不覆盖各目录已填的内容
work.item_type: 未填类型的信息项设为
work.item_grade: 未定级的信息项设为
