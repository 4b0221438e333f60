objection.objections: Objections
objection.title: Objection {{.ID}}
objection.raise: Raise an objection
objection.raised: The objection is on the ledger, and the provider has been told.
objection.recorded: The step is on the ledger.
objection.waiting: My turn
objection.none: There are no objections. If data that you use is wrong, raise one against its entry.
objection.number: Number
objection.subject: About
objection.objector: Raised by
objection.provider: Provider
objection.platform: The platform
objection.due: Answer by
objection.overdue: Overdue
objection.answered: Answered
objection.correction: Corrected by batch
objection.correction_hint: The latest by default.
objection.batch_hint: By default, the last that you were sent.
objection.items: Items that are wrong
objection.rows: Rows that are wrong
objection.rows_hint: One row's key on each line, its parts separated by commas. Leave this empty to object to the whole batch.
objection.reason: What is wrong
objection.reason_hint: This text and the keys stay off the chain.
objection.told: Told of the wrong rows
objection.history: Steps
objection.remark: Remarks
objection.how: If the data is wrong, collect the corrected rows again, and then report the correction here.
objection.step.raise: Raised
objection.step.answer: The provider answers
objection.step.correct: Corrected and collected
objection.step.confirm: The objector confirms
objection.about.accept: You agree that the data is wrong, and will correct it.
objection.about.reject: Say why the data is right. The objector may accept that or reopen the objection, and a reviewer may rule on it.
objection.about.correct: The corrected rows must be collected already. All who received the wrong rows will be told.
objection.about.confirm: The objection is settled for good.
objection.about.reopen: Say what is still wrong. The provider has ten working days again.
objection.about.withdraw: The objection ends without a correction.
objection.about.uphold: The provider must correct the data.
objection.about.dismiss: The objection ends for good.
