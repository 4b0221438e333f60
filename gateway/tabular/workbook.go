package tabular

import (
	"archive/zip"
	"bufio"
	"cmp"
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/klauspost/compress/flate"
)

// Column lays out one column of a written sheet.
type Column struct {
	Name string
	// Width is in characters; 0 gives a usual one.
	Width int
	// Choices become a drop-down list.
	Choices []string
	// Hint is shown while a cell of the column is selected.
	Hint string
	// Number writes the cells that are plain decimals as numbers, which can be sorted and added up.
	Number bool
}

// Workbook streams an XLSX file, sheet after sheet, without temporary files. Cells are text unless
// their column says otherwise, so that long codes keep their digits and nothing runs as a formula.
type Workbook struct {
	archive *zip.Writer
	out     *bufio.Writer // the open sheet
	names   []string
	columns []Column
	letters []string
	line    int
	buffer  []byte
	lists   [][]string // the drop-down lists, one in each column of a hidden sheet
}

const (
	sheetSpace = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	linkSpace  = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	xmlHeader  = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	listSheet  = "lists"

	// Style 1 is text, and 2 is the header's.
	stylesPart = `<styleSheet ` + sheetSpace + `><fonts count="2"><font><sz val="11"/><name val="宋体"/></font>` +
		`<font><b/><sz val="11"/><name val="宋体"/></font></fonts><fills count="3"><fill><patternFill patternType="none"/></fill>` +
		`<fill><patternFill patternType="gray125"/></fill><fill><patternFill patternType="solid"><fgColor rgb="FFE6F0FA"/></patternFill></fill></fills>` +
		`<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="3"><xf xfId="0"/>` +
		`<xf numFmtId="49" xfId="0" applyNumberFormat="1"/><xf numFmtId="49" fontId="1" fillId="2" xfId="0" applyFont="1" applyFill="1"/>` +
		`</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
)

// isPlainNumber reports a decimal with few enough whole digits for a spreadsheet to keep them all.
func isPlainNumber(cell string) bool {
	digits := func(text string) bool {
		return text != "" && !strings.ContainsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
	}
	whole, decimals, dotted := strings.Cut(strings.TrimPrefix(cell, "-"), ".")
	return digits(whole) && len(whole) <= 15 && (whole[0] != '0' || len(whole) == 1) && (!dotted || digits(decimals))
}

// NewWorkbook starts a workbook. Add a sheet before the first row.
func NewWorkbook(to io.Writer) *Workbook {
	archive := zip.NewWriter(to)
	// The parts come one after another, and a compressor's tables are larger than most of them.
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is sound
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	return &Workbook{archive: archive}
}

// AddSheet ends the open sheet and starts another, with a header that stays in view.
func (w *Workbook) AddSheet(name string, columns []Column) error {
	if err := w.endSheet(); err != nil {
		return err
	}
	w.names, w.columns, w.letters, w.line = append(w.names, name), columns, nil, 0
	part, err := w.archive.Create(fmt.Sprintf("xl/worksheets/sheet%d.xml", len(w.names)))
	if err != nil {
		return err
	}
	w.out = bufio.NewWriterSize(part, chunkSize)
	start := []byte(xmlHeader + `<worksheet ` + sheetSpace + `><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`)
	header := make([]string, len(columns))
	for i, column := range columns {
		start = fmt.Appendf(start, `<col min="%d" max="%[1]d" width="%d" style="1" customWidth="1"/>`, i+1, cmp.Or(column.Width, 20))
		header[i], w.letters = column.Name, append(w.letters, ColumnName(i))
	}
	if _, err := w.out.Write(append(start, `</cols><sheetData>`...)); err != nil {
		return err
	}
	return w.Write(header)
}

// CheckSheetRows refuses more rows than fit under a sheet's header, for callers that know beforehand.
func CheckSheetRows(rows int) error {
	if rows >= sheetLines {
		return ErrSheetFull.New(sheetLines, cellLength)
	}
	return nil
}

// Write adds a row to the open sheet.
func (w *Workbook) Write(cells []string) error {
	if err := CheckSheetRows(w.line); err != nil {
		return err
	}
	w.line++
	line, style := strconv.Itoa(w.line), `" s="1" t="inlineStr"><is><t xml:space="preserve">`
	if w.line == 1 {
		style = strings.Replace(style, "1", "2", 1)
	}
	b := append(append(append(w.buffer[:0], `<row r="`...), line...), `">`...)
	for i, cell := range cells {
		if len(cell) > cellLength && len(utf16.Encode([]rune(cell))) > cellLength {
			return ErrSheetFull.New(sheetLines, cellLength).At(w.letters[i] + line)
		}
		if cell == "" {
			continue
		}
		b = append(append(append(b, `<c r="`...), w.letters[i]...), line...)
		if w.columns[i].Number && isPlainNumber(cell) {
			b = append(append(append(b, `"><v>`...), cell...), `</v></c>`...)
		} else {
			b = append(appendCellText(append(b, style...), cell), `</t></is></c>`...)
		}
	}
	w.buffer = append(b, `</row>`...)
	_, err := w.out.Write(w.buffer)
	return err
}

func appendCellText(to []byte, text string) []byte {
	done := 0
	for i, c := range text {
		switch {
		case c == '<' || c == '>' || c == '&':
			to = fmt.Appendf(append(to, text[done:i]...), "&#%d;", c)
		case c < ' ' && c != '\n' && c != '\t', c == 0xFFFE, c == 0xFFFF, c == '_' && strings.HasPrefix(text[i:], "_x") && looksEscaped(text[i:]):
			to = fmt.Appendf(append(to, text[done:i]...), "_x%04X_", c)
		default:
			continue
		}
		done = i + len(string(c))
	}
	return append(to, text[done:]...)
}

// looksEscaped does not ask for the closing underscore, which the next escape could supply.
func looksEscaped(text string) bool { return len(text) > 6 && escapedCode(text[:6]+"_") >= 0 }

func (w *Workbook) endSheet() error {
	if w.out == nil {
		return nil
	}
	var rules []byte
	for i, column := range w.columns {
		if len(column.Choices) == 0 && column.Hint == "" {
			continue
		}
		rules = fmt.Appendf(rules, `<dataValidation sqref="%s2:%[1]s%d" allowBlank="1" showInputMessage="1" prompt="%s"`,
			w.letters[i], sheetLines, html.EscapeString(column.Hint))
		if len(column.Choices) == 0 {
			rules = append(rules, `/>`...)
			continue
		}
		// A list written into the rule itself could hold only 255 characters and no comma.
		rules = fmt.Appendf(rules, ` type="list" errorStyle="warning" showErrorMessage="1"><formula1>%s!$%s$2:$%[2]s$%d</formula1></dataValidation>`,
			listSheet, ColumnName(len(w.lists)), len(column.Choices)+1)
		w.lists = append(w.lists, append([]string{column.Name}, column.Choices...))
	}
	if len(rules) > 0 {
		rules = fmt.Appendf(nil, `<dataValidations>%s</dataValidations>`, rules)
	}
	if _, err := fmt.Fprintf(w.out, `</sheetData>%s</worksheet>`, rules); err != nil {
		return err
	}
	out := w.out
	w.out = nil
	return out.Flush()
}

func (w *Workbook) writeLists() error {
	columns, longest := make([]Column, len(w.lists)), 0
	for i, list := range w.lists {
		columns[i].Name, longest = list[0], max(longest, len(list))
	}
	err := w.AddSheet(listSheet, columns)
	for line := 1; line < longest && err == nil; line++ {
		cells := make([]string, len(w.lists))
		for i, list := range w.lists {
			cells[i] = Row{Cells: list}.Cell(line)
		}
		err = w.Write(cells)
	}
	return cmp.Or(err, w.endSheet())
}

// Close finishes the file and leaves the destination open.
func (w *Workbook) Close() error {
	err := w.endSheet()
	visible := len(w.names)
	if err == nil && len(w.lists) > 0 {
		err = w.writeLists()
	}
	if err != nil {
		return err
	}
	const (
		link     = `<Relationship Id="%s" Type="` + linkSpace + `/%s" Target="%s"/>`
		links    = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">%s</Relationships>`
		override = `<Override PartName="/xl/%s" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.%s+xml"/>`
	)
	var sheets []byte
	types := fmt.Appendf(nil, override+override, "workbook.xml", "sheet.main", "styles.xml", "styles")
	targets := fmt.Appendf(nil, link, "styles", "styles", "styles.xml")
	for i, name := range w.names {
		id, part, state := fmt.Sprintf("rId%d", i+1), fmt.Sprintf("worksheets/sheet%d.xml", i+1), "visible"
		if i >= visible {
			state = "hidden"
		}
		sheets = fmt.Appendf(sheets, `<sheet name="%s" sheetId="%d" state="%s" r:id="%s"/>`, html.EscapeString(name), i+1, state, id)
		types, targets = fmt.Appendf(types, override, part, "worksheet"), fmt.Appendf(targets, link, id, "worksheet", part)
	}
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` + string(types) + `</Types>`},
		{"_rels/.rels", fmt.Sprintf(links, fmt.Sprintf(link, "rId1", "officeDocument", "xl/workbook.xml"))},
		{"xl/workbook.xml", `<workbook ` + sheetSpace + ` xmlns:r="` + linkSpace + `"><bookViews><workbookView/></bookViews><sheets>` + string(sheets) + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", fmt.Sprintf(links, targets)},
		{"xl/styles.xml", stylesPart},
	} {
		out, err := w.archive.Create(part[0])
		if err != nil {
			return err
		}
		if _, err := io.WriteString(out, xmlHeader+part[1]); err != nil {
			return err
		}
	}
	return w.archive.Close()
}
