import.title: 目录导入
import.template: 下载模板
import.about: 可使用模板，也可直接上传现有的表格。目录以草稿导入，预览确认前不会保存任何内容，同一文件可放心重复导入。
import.more: 更多选项
import.encoding: CSV 文件编码
import.automatic: 自动识别
import.file_hint: 支持 XLSX、XLS、CSV。
import.recent: 我的导入记录
import.kept: 保留 {{.Days}} 天
import.step.upload: 上传文件
import.step.columns: 对应字段
import.step.preview: 预览检查
import.step.run: 导入
import.state.uploaded: 已上传
import.state.checking: 检查中
import.state.checked: 已预览
import.state.importing: 导入中
import.state.imported: 已导入
import.state.failed: 失败
import.outcome.created: 新增
import.outcome.updated: 更新
import.outcome.unchanged: 未变
import.outcome.rejected: 未通过
import.outcome.skipped: 未读入
import.columns_about: 已按表头自动对应字段。带黄色标记的列未能对应，可手动选择字段，或保持不变、随目录在链下保存。
import.agency: 默认提供方
import.agency_hint: 用于未填写提供方的行。
import.create_agencies: 创建缺少的部门
import.create_categories: 创建缺少的分类
import.text_file: 文件中的列
import.header_line: 表头在第 {{.Line}} 行
import.holds: 内容
import.column: 列
import.samples: 示例
import.field: 对应字段
import.preview: 预览
import.reading: 正在排队或读取文件，可以离开此页。
import.progress: 已处理 {{.Done}} / {{.Total}} 条目录，可以离开此页。
import.previewed: 以下为预览，尚未保存任何内容。
import.will_skip: 未通过的目录不会导入；可修改对应单元格后重新上传。
import.finished: 导入完成。
import.mend: 请修改下列单元格，再重新导入整个文件。
import.run: 导入为草稿
import.change_columns: 调整对应字段
import.another: 上传其他文件
import.see_drafts: 查看草稿
import.lacks: 提交前需补全或更正（{{.Entries}} 条目录）
import.new_agencies: 新建部门
import.new_categories: 新建分类
import.unknown_categories: 需由主管部门创建的分类
import.findings: 问题与变更
import.row: 行
import.result: 结果
import.problems: 单元格与问题
