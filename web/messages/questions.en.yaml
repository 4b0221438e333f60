question.title: "{{.Mode}}: {{.Name}}"
question.account: Account
question.yes: "Yes: the provider has a row with all of these values."
question.no: "No: within this grant, no row has all of these values."
question.as_of: As of batch {{.Batch}}.
question.set_aside: "Rows that failed their checks, and were not compared: {{.Rows}}."
question.logged: Call {{.ID}}
question.ask: Check a record
question.submit: Check
question.ask_hint: Fill in every item. One left empty agrees only with an empty value.
question.how: What is compared
question.check_about: Give a value for each item, and the answer is yes or no. No row is returned, and a no does not say which item differs. Each check counts as one row of the daily quota, and is logged without its values.
question.intersection_about: Finds the rows of your own file that the provider has too, by all of these items together. You learn which they are, and how many the provider has in all. The provider learns only how many you asked about, and each of those counts as one row of the daily quota.
question.items: Items compared
question.command: From the command line
question.local: Run this on the machine that has your file. It blinds the values there (RFC 9497), so no node ever sees them; that is why this page takes no upload.
calls.operations.check: Check
calls.operations.intersection: Intersection begun
calls.operations.set: Provider's tags
calls.operations.evaluate: Blinded values
