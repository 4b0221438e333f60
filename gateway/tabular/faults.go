package tabular

import "github.com/catalogchain/catalogchain/proto/fault"

// Limits, all above what agencies send. A text file may have any length.
const (
	MaxColumns  = 4096
	MaxRowBytes = 16 << 20

	maxSheetBytes  = 8 << 30   // one unpacked XLSX sheet
	maxMemoryBytes = 256 << 20 // what must be held in memory: an XLS file, an XLSX's shared strings
	maxPackRatio   = 200       // unpacked to packed size; real sheets stay below 50
	maxMerges      = 4 << 20
	maxSheets      = 1024

	sheetLines = 1 << 20 // lines and characters that a spreadsheet program can hold
	cellLength = 32767
)

// Faults of a file as a whole.
var (
	ErrEmpty = fault.Define(fault.Invalid, "file.empty",
		"the file holds no table; it is empty", "文件为空，没有表格内容")
	ErrFormat = fault.Define(fault.Invalid, "file.format",
		"the file is %s, not a table; save it as XLSX or CSV", "文件格式为 %s，不是表格；请另存为 XLSX 或 CSV")
	ErrMarkup = fault.Define(fault.Invalid, "file.html",
		"the file is an HTML web page or XML, whatever its name says; open it in Excel or WPS and save it as XLSX",
		"文件实际是 HTML 网页或 XML，与扩展名不符；请用 Excel 或 WPS 打开后另存为 XLSX")
	ErrPassword = fault.Define(fault.Invalid, "file.password",
		"the workbook is encrypted with a password; remove the password or protection, or save a copy as CSV",
		"工作簿已用密码加密；请去除密码或保护，或另存为 CSV")
	ErrDamaged = fault.Define(fault.Invalid, "file.damaged",
		"the workbook is damaged or cut short (in %s); save or send it again", "工作簿已损坏或不完整（%s）；请重新保存或重新传输")
	ErrTooLarge = fault.Define(fault.TooLarge, "file.too_large",
		"the workbook unpacks beyond the limit (in %s); split it or save it as CSV", "工作簿解压后超过限制（%s）；请拆分或另存为 CSV")
	ErrSheets = fault.Define(fault.Invalid, "file.several_sheets",
		"several sheets are filled: %s; name the one to read", "有多个工作表含有内容：%s；请指定要读取的工作表")
	ErrNoSheet = fault.Define(fault.Invalid, "file.no_sheet",
		"there is no sheet %q; the sheets are: %s", "没有名为 %q 的工作表；现有工作表：%s")
	ErrOption = fault.Define(fault.Invalid, "file.option",
		"%q is not a usable value for this option", "%q 不是此选项的可用值")
)

// Faults of a line or a cell.
var (
	ErrEncoding = fault.Define(fault.Invalid, "file.encoding",
		"line %d has bytes that are not %s text; name the file's encoding, such as gbk, or save it as UTF-8",
		"第 %d 行含有不属于 %s 编码的字节；请指定文件编码（如 gbk），或另存为 UTF-8")
	ErrQuote = fault.Define(fault.Invalid, "file.quote",
		"a quotation mark opened on line %d is not closed at the end of its field; write a mark inside quotes twice",
		"第 %d 行的引号未在字段末尾闭合；引号内的引号须连写两个")
	ErrRowSize = fault.Define(fault.TooLarge, "file.row_too_large",
		"line %d has more than %d columns or %d MiB", "第 %d 行超过 %d 列或 %d MiB")
	ErrSurplus = fault.Define(fault.Invalid, "file.surplus_field",
		"line %d has the value %q in a column that the header does not name; quote values that hold the separator, or name the column",
		"第 %d 行的值 %q 所在列在表头中没有列名；含分隔符的值请加引号，或补上列名")
	ErrRepeatedColumn = fault.Define(fault.Invalid, "file.repeated_column",
		"the column name %q is repeated in the header on line %d; rename one, or say that the file has no header",
		"列名 %q 在第 %d 行的表头中重复；请改名，或指明文件没有表头")
	ErrHeaderLine = fault.Define(fault.Invalid, "file.header_line",
		"line %d cannot be the header: it is empty or beyond the end", "第 %d 行为空或超出文件末尾，不能作为表头")
	ErrStackedHeader = fault.Define(fault.Invalid, "file.stacked_header",
		"the header is stacked over lines %d to %d without merged cells; put each column's name in one cell",
		"表头分散在第 %d 至 %d 行且未合并单元格；请把每列的名称写在一个单元格内")
	ErrSecondTable = fault.Define(fault.Invalid, "file.several_tables",
		"a second table with other columns starts on line %d; put each table in a file or sheet of its own",
		"第 %d 行起是另一张列不同的表；请把每张表放在单独的文件或工作表中")
	ErrLostDigits = fault.Define(fault.Invalid, "file.lost_digits",
		"%s was kept as a number by a spreadsheet and has lost its last digits; format the column as text and enter it again",
		"%s 被电子表格按数值保存，末尾数字已丢失；请将该列设为文本格式后重新录入")
	ErrFormula = fault.Define(fault.Invalid, "file.formula_without_value",
		"the formula has no stored result; open the workbook in Excel or WPS and save it again",
		"公式没有保存计算结果；请用 Excel 或 WPS 打开后重新保存")
	ErrSheetFull = fault.Define(fault.TooLarge, "file.sheet_full",
		"XLSX holds at most %d rows and %d characters in a cell; choose CSV", "XLSX 最多容纳 %d 行、每格 %d 个字符；请改用 CSV")
)

func errRowSize(line int) error { return ErrRowSize.New(line, MaxColumns, MaxRowBytes>>20) }
