package importer

import "github.com/catalogchain/catalogchain/proto/fault"

// Limits on one import.
const (
	MaxFileBytes = 128 << 20
	MaxRows      = 2_000_000
	MaxColumns   = 500

	maxCellBytes = 1 << 30 // a file's cells are held in memory while it is imported
	maxNew       = 500     // agencies, or categories, that one import creates
	maxRemarks   = 10_000  // findings kept besides the rejections
)

// Faults of an import as a whole.
var (
	errTooLarge = fault.Define(fault.TooLarge, "import.too_large",
		"one import takes at most %d MiB, %d rows and %d columns; split the file", "单次导入最多 %d MiB、%d 行、%d 列；请拆分文件")
	errNoEntries = fault.Define(fault.Invalid, "import.no_name_column",
		"no column holds the entries' names; call one 目录名称 or \"Entry name\", or map one to the field name",
		"没有哪一列是目录名称；请将该列命名为“目录名称”，或在列映射中指定")
	errSheetName = fault.Define(fault.Invalid, "import.sheet_lacks_column",
		"the sheet %q needs a column for %s", "工作表 %q 缺少“%s”列")
	errMappedTwice = fault.Define(fault.Invalid, "import.mapped_twice",
		"the columns %s and %s are both mapped to %s", "第 %s 列和第 %s 列都映射到了“%s”")
	errRepeatedHeader = fault.Define(fault.Invalid, "import.repeated_column",
		"the columns %s and %s are both called %q; rename one, or map one to another field", "第 %s 列和第 %s 列都叫 %q；请改名，或将其中一列映射到其他字段")
	errTooManyNew = fault.Define(fault.Invalid, "import.too_many_agencies",
		"the file names %d unknown agencies, and one import creates at most %d; check which column is mapped to the provider",
		"文件中有 %d 个不存在的部门，单次导入最多创建 %d 个；请检查提供方对应的列")
	errBusy = fault.Define(fault.Conflict, "import.busy",
		"this file is still being checked or imported", "此文件仍在检查或导入中")
	errInterrupted = fault.Define(fault.Unavailable, "import.interrupted",
		"the import stopped before its end (%s); start it again to finish it", "导入未能完成（%s）；重新开始即可继续")
)

// Faults that reject an entry.
var (
	errNumber = fault.Define(fault.Invalid, "import.number",
		"%q is not a whole number", "%q 不是整数")
	errDiffers = fault.Define(fault.Invalid, "import.rows_differ",
		"the rows of one entry disagree: %q here, and %q in %s", "同一目录的各行不一致：此处为 %q，而 %[3]s 为 %[2]q")
	errSecret = fault.Define(fault.Invalid, "import.secret",
		"marked as classified; state and work secrets may not be cataloged here", "标记为涉密；涉及国家秘密、工作秘密的数据不得在此编目")
	errNoAgency = fault.Define(fault.Invalid, "import.unknown_agency",
		"there is no agency %q; correct the name, or have a reviewer import with the option to create agencies",
		"没有名为 %q 的部门；请更正名称，或由主管部门勾选“创建缺少的部门”后导入")
	errNoProvider = fault.Define(fault.Invalid, "import.no_provider",
		"the entry has no provider; fill in that column, or choose an agency for the file", "目录没有提供方；请填写该列，或为文件指定部门")
	errSameName = fault.Define(fault.Conflict, "import.several_entries",
		"several entries have this name (%s); give the code of the one that is meant", "有多个同名目录（%s）；请填写链上编码以指明")
	errCodeTaken = fault.Define(fault.Conflict, "import.code_mismatch",
		"this code and this name belong to different entries or agencies; an import neither merges entries nor hands them over",
		"此编码与名称分属不同的目录或部门；导入不会合并或移交目录")
	errOrphan = fault.Define(fault.Invalid, "import.item_without_entry",
		"the file has no entry %q for this item", "文件中没有此信息项所属的目录 %q")
	errItemAmbiguous = fault.Define(fault.Invalid, "import.item_ambiguous",
		"several entries in the file are called %q; add a provider or code column to the items", "文件中有多个名为 %q 的目录；请在信息项表中增加提供方或链上编码列")
)

// Warnings, with which an entry is still imported.
var (
	warnKept = fault.Define(fault.Invalid, "import.value_kept",
		"%s; it is kept off chain as written", "%s；原文已在链下保存")
	warnRenamed = fault.Define(fault.Conflict, "import.renamed",
		"renames the entry from %q", "目录原名 %q，将被改名")
	warnForeignCode = fault.Define(fault.Invalid, "import.code_unused",
		"%s is not the code of this entry here, so the entry goes by its name", "%s 不是此目录在本链上的编码，按名称匹配")
	warnRepeated = fault.Define(fault.Invalid, "import.row_repeated",
		"repeats the entry of row %d", "与第 %d 行是同一目录")
	warnItemsDropped = fault.Define(fault.Conflict, "import.items_removed",
		"removes the items that the file does not list: %s", "文件未列出的信息项将被移除：%s")
	warnSetAside = fault.Define(fault.Invalid, "import.set_aside",
		"not read: %s", "未读入：%s")
	warnSheet = fault.Define(fault.Invalid, "import.sheet_skipped",
		"the sheet %q was not read", "未读取工作表 %q")
)

func tooLarge() error { return errTooLarge.New(MaxFileBytes>>20, MaxRows, MaxColumns) }
