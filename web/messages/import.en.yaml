import.title: Import
import.template: Download the template
import.about: Use the template or the spreadsheet that you already have. Entries land as drafts, nothing is saved before you have seen a preview, and importing a file again is safe.
import.more: More options
import.encoding: Encoding of a CSV file
import.automatic: Automatic
import.file_hint: XLSX, XLS or CSV.
import.recent: My imports
import.kept: Kept for {{.Days}} days
import.step.upload: Upload
import.step.columns: Match columns
import.step.preview: Preview
import.step.run: Import
import.state.uploaded: Uploaded
import.state.checking: Checking
import.state.checked: Previewed
import.state.importing: Importing
import.state.imported: Imported
import.state.failed: Failed
import.outcome.created: New
import.outcome.updated: Updated
import.outcome.unchanged: Unchanged
import.outcome.rejected: Rejected
import.outcome.skipped: Not read
import.columns_about: "Columns were matched by their headers. The marked ones match no field: choose one, or leave them to be kept off chain with their entries."
import.agency: Default provider
import.agency_hint: For rows that name none.
import.create_agencies: Create the agencies that do not exist
import.create_categories: Create the categories that do not exist
import.text_file: Columns
import.header_line: Header on line {{.Line}}
import.holds: Holds
import.column: Column
import.samples: First values
import.field: Field
import.preview: Preview
import.reading: Waiting, or reading the file. You can leave this page.
import.progress: "{{.Done}} of {{.Total}} entries. You can leave this page."
import.previewed: "This is a preview: nothing has been saved."
import.will_skip: Rejected entries will be left out; correct their cells and upload the file again.
import.finished: The import is finished.
import.mend: Correct the cells below and import the whole file again.
import.run: Import as drafts
import.change_columns: Change the matching
import.another: Upload another file
import.see_drafts: See the drafts
import.lacks: "To complete before submitting (entries: {{.Entries}})"
import.new_agencies: New agencies
import.new_categories: New categories
import.unknown_categories: Categories that a reviewer must create
import.findings: Problems and changes
import.row: Row
import.result: Result
import.problems: Cell and problem
