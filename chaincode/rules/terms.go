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
		term(LevelDuty, "Duty", "职责目录"),
		term(LevelSystem, "System", "系统目录"),
		term(LevelData, "Data", "数据目录"),
	}
	Formats = Vocabulary{
		term("database", "Database table", "数据库"),
		term("spreadsheet", "Spreadsheet", "电子表格"),
		term("document", "Document", "电子文件"),
		term("image", "Image", "图形图像"),
		term("media", "Audio or video", "流媒体"),
		term("interface", "Service interface", "服务接口"),
		term("queue", "Message queue", "消息队列"),
		term("other", "Other", "其他"),
	}
	Cycles = Vocabulary{
		term("realtime", "Real time", "实时"),
		term("daily", "Daily", "每日"),
		term("weekly", "Weekly", "每周"),
		term("monthly", "Monthly", "每月"),
		term("quarterly", "Quarterly", "每季度"),
		term("half-yearly", "Half-yearly", "每半年"),
		term("yearly", "Yearly", "每年"),
		term("other", "Other", "其他"),
	}
	Sharing = Vocabulary{
		term(ShareFreely, "Shared unconditionally", "无条件共享"),
		term(ShareOnCondition, "Shared on conditions", "有条件共享"),
		term(ShareNever, "Not shared", "不予共享"),
	}
	SharingModes = Vocabulary{
		term(DeliverFile, "File", "文件"),
		term(DeliverTable, "Table", "库表"),
		term(DeliverInterface, "Service interface", "服务接口"),
		term(DeliverQueue, "Message queue", "消息队列"),
		term(DeliverSandbox, "Sandbox", "专库"),
		term(DeliverCheck, "Yes/no check", "核验"),
		term(DeliverIntersection, "Set intersection", "隐私求交"),
	}
	Opening = Vocabulary{
		term(OpenFreely, "Open unconditionally", "无条件开放"),
		term(OpenOnCondition, "Open on conditions", "有条件开放"),
		term(OpenNever, "Not open", "非开放"),
	}
	Grades = Vocabulary{
		term(GradeGeneral1, "General, level 1", "一般数据1级"),
		term(GradeGeneral2, "General, level 2", "一般数据2级"),
		term("general-3", "General, level 3", "一般数据3级"),
		term(GradeGeneral4, "General, level 4", "一般数据4级"),
		term("important", "Important", "重要数据"),
		term("core", "Core", "核心数据"),
	}
	Personal = Vocabulary{
		term(PersonalOrdinary, "Personal information", "个人信息"),
		term(PersonalSensitive, "Sensitive personal information", "敏感个人信息"),
	}
	ItemTypes = Vocabulary{
		term("string", "String", "字符串型C"),
		term("number", "Decimal", "数值型N"),
		term("integer", "Integer", "整型I"),
		term("currency", "Currency", "货币型Y"),
		term("date", "Date", "日期型D"),
		term("datetime", "Date and time", "日期时间型T"),
		term("boolean", "Boolean", "逻辑型L"),
		term("float", "Float", "浮点型F"),
		term("double", "Double", "双精度型B"),
		term("memo", "Memo", "备注型M"),
		term("general", "General", "通用型G"),
		term("text", "Long text", "长文本"),
		term("binary", "Binary", "二进制"),
	}
	Networks = Vocabulary{
		term("extranet", "Government extranet", "政务外网"),
		term("intranet", "Government intranet", "政务内网"),
		term("private", "Private network", "业务专网"),
		term("internet", "Internet", "互联网"),
	}
)

// The vocabularies of the other records.
var (
	Sources = Vocabulary{
		term(SourceUpload, "File upload", "文件上传"),
		term(SourceTable, "Table", "库表归集"),
		term(SourceFile, "Files on a front machine", "文件归集"),
		term(SourcePush, "Service interface (pushed)", "服务接口推送"),
		term(SourceInterface, "Service interface (pulled)", "服务接口拉取"),
		term(SourceQueue, "Message queue", "消息队列"),
		term(SourceDerived, "Derived from other entries", "主题派生"),
	}
	Modes = Vocabulary{
		term(ModeReplace, "Replace", "全量替换"),
		term(ModeMerge, "Merge by key", "按主键合并"),
		term(ModeAppend, "Append", "追加"),
	}
	Results = Vocabulary{
		term(Passed, "Passed", "通过"),
		term(Failed, "Failed", "未通过"),
		term(NotChecked, "Nothing to check", "未涉及"),
	}
	NodeKinds = Vocabulary{
		term(NodeCity, "City", "市级"),
		term(NodeDistrict, "District", "区级"),
		term(NodeAudit, "Audit", "审计"),
	}
)
