package rules

// The values that the rules themselves depend on.
const (
	LevelDuty   = "duty"
	LevelSystem = "system"
	LevelData   = "data"

	ShareFreely      = "unconditional"
	ShareOnCondition = "conditional"
	ShareNever       = "none"

	OpenFreely      = "unconditional"
	OpenOnCondition = "conditional"
	OpenNever       = "none"

	GradeGeneral1 = "general-1"
	GradeGeneral2 = "general-2"
	GradeGeneral4 = "general-4"

	PersonalOrdinary  = "personal"
	PersonalSensitive = "sensitive"

	ModeReplace = "replace"
	ModeMerge   = "merge"
	ModeAppend  = "append"

	SourceUpload    = "upload"
	SourceTable     = "table"
	SourceFile      = "file"
	SourcePush      = "push"
	SourceQueue     = "queue"
	SourceInterface = "interface"
	DeliverFile     = "file"

	Passed     = "passed"
	Failed     = "failed"
	NotChecked = "unchecked"

	NodeCity     = "city"
	NodeDistrict = "district"
	NodeAudit    = "audit"
)

// The vocabularies of an entry. Levels run from the top down, and Sharing, Opening and Grades from
// the least restricted to the most.
var (
	Levels = Vocabulary{
		NewTerm(LevelDuty, "Duty", "职责目录"),
		NewTerm(LevelSystem, "System", "系统目录"),
		NewTerm(LevelData, "Data", "数据目录"),
	}
	Formats = Vocabulary{
		NewTerm("database", "Database table", "数据库"),
		NewTerm("spreadsheet", "Spreadsheet", "电子表格"),
		NewTerm("document", "Document", "电子文件"),
		NewTerm("image", "Image", "图形图像"),
		NewTerm("media", "Audio or video", "流媒体"),
		NewTerm("interface", "Service interface", "服务接口"),
		NewTerm("queue", "Message queue", "消息队列"),
		NewTerm("other", "Other", "其他"),
	}
	Cycles = Vocabulary{
		NewTerm("realtime", "Real time", "实时"),
		NewTerm("daily", "Daily", "每日"),
		NewTerm("weekly", "Weekly", "每周"),
		NewTerm("monthly", "Monthly", "每月"),
		NewTerm("quarterly", "Quarterly", "每季度"),
		NewTerm("half-yearly", "Half-yearly", "每半年"),
		NewTerm("yearly", "Yearly", "每年"),
		NewTerm("other", "Other", "其他"),
	}
	Sharing = Vocabulary{
		NewTerm(ShareFreely, "Shared unconditionally", "无条件共享"),
		NewTerm(ShareOnCondition, "Shared on conditions", "有条件共享"),
		NewTerm(ShareNever, "Not shared", "不予共享"),
	}
	SharingModes = Vocabulary{
		NewTerm(DeliverFile, "File", "文件"),
		NewTerm(DeliverTable, "Table", "库表"),
		NewTerm(DeliverInterface, "Service interface", "服务接口"),
		NewTerm(DeliverQueue, "Message queue", "消息队列"),
		NewTerm(DeliverSandbox, "Sandbox", "专库"),
		NewTerm(DeliverCheck, "Yes/no check", "核验"),
		NewTerm(DeliverIntersection, "Set intersection", "隐私求交"),
	}
	Opening = Vocabulary{
		NewTerm(OpenFreely, "Open unconditionally", "无条件开放"),
		NewTerm(OpenOnCondition, "Open on conditions", "有条件开放"),
		NewTerm(OpenNever, "Not open", "非开放"),
	}
	Grades = Vocabulary{
		NewTerm(GradeGeneral1, "General, level 1", "一般数据1级"),
		NewTerm(GradeGeneral2, "General, level 2", "一般数据2级"),
		NewTerm("general-3", "General, level 3", "一般数据3级"),
		NewTerm(GradeGeneral4, "General, level 4", "一般数据4级"),
		NewTerm("important", "Important", "重要数据"),
		NewTerm("core", "Core", "核心数据"),
	}
	Personal = Vocabulary{
		NewTerm(PersonalOrdinary, "Personal information", "个人信息"),
		NewTerm(PersonalSensitive, "Sensitive personal information", "敏感个人信息"),
	}
	ItemTypes = Vocabulary{
		NewTerm("string", "String", "字符串型C"),
		NewTerm("number", "Decimal", "数值型N"),
		NewTerm("integer", "Integer", "整型I"),
		NewTerm("currency", "Currency", "货币型Y"),
		NewTerm("date", "Date", "日期型D"),
		NewTerm("datetime", "Date and time", "日期时间型T"),
		NewTerm("boolean", "Boolean", "逻辑型L"),
		NewTerm("float", "Float", "浮点型F"),
		NewTerm("double", "Double", "双精度型B"),
		NewTerm("memo", "Memo", "备注型M"),
		NewTerm("general", "General", "通用型G"),
		NewTerm("text", "Long text", "长文本"),
		NewTerm("binary", "Binary", "二进制"),
	}
	Networks = Vocabulary{
		NewTerm("extranet", "Government extranet", "政务外网"),
		NewTerm("intranet", "Government intranet", "政务内网"),
		NewTerm("private", "Private network", "业务专网"),
		NewTerm("internet", "Internet", "互联网"),
	}
)

// The vocabularies of the other records.
var (
	Sources = Vocabulary{
		NewTerm(SourceUpload, "File upload", "文件上传"),
		NewTerm(SourceTable, "Table", "库表归集"),
		NewTerm(SourceFile, "Files on a front machine", "文件归集"),
		NewTerm(SourcePush, "Service interface (pushed)", "服务接口推送"),
		NewTerm(SourceInterface, "Service interface (pulled)", "服务接口拉取"),
		NewTerm(SourceQueue, "Message queue", "消息队列"),
		NewTerm(SourceDerived, "Derived from other entries", "主题派生"),
	}
	Modes = Vocabulary{
		NewTerm(ModeReplace, "Replace", "全量替换"),
		NewTerm(ModeMerge, "Merge by key", "按主键合并"),
		NewTerm(ModeAppend, "Append", "追加"),
	}
	Results = Vocabulary{
		NewTerm(Passed, "Passed", "通过"),
		NewTerm(Failed, "Failed", "未通过"),
		NewTerm(NotChecked, "Nothing to check", "未涉及"),
	}
	NodeKinds = Vocabulary{
		NewTerm(NodeCity, "City", "市级"),
		NewTerm(NodeDistrict, "District", "区级"),
		NewTerm(NodeAudit, "Audit", "审计"),
	}
)
