package interlockv1

// Codes of a Reason that refuses a proposal.
const (
	CodeReplyEmpty       = "REPLY_EMPTY"
	CodeReplyTooLarge    = "REPLY_TOO_LARGE"
	CodeReplyMalformed   = "REPLY_MALFORMED"
	CodeReplyAmbiguous   = "REPLY_AMBIGUOUS"
	CodeReplyKeysInvalid = "REPLY_KEYS_INVALID"

	CodeActionUnknown    = "ACTION_UNKNOWN"
	CodeTargetMismatch   = "TARGET_MISMATCH"
	CodeRationaleMissing = "RATIONALE_MISSING"
	CodeArgumentsInvalid = "ARGUMENTS_INVALID"
	CodeNumberTooLarge   = "NUMBER_TOO_LARGE"

	CodeEvidenceMissing      = "EVIDENCE_MISSING"
	CodeEvidenceNotTrusted   = "EVIDENCE_NOT_TRUSTED"
	CodeEvidenceInsufficient = "EVIDENCE_INSUFFICIENT"
	CodeRunbookMissing       = "RUNBOOK_MISSING"
	CodeRunbookUnknown       = "RUNBOOK_UNKNOWN"
	CodeRunbookNotRetrieved  = "RUNBOOK_NOT_RETRIEVED"
	CodeConditionNotMet      = "CONDITION_NOT_MET"
	CodeConditionError       = "CONDITION_ERROR"
	CodeActionNotAllowed     = "ACTION_NOT_ALLOWED"
	CodeActionProhibited     = "ACTION_PROHIBITED"
	CodeRuleFailed           = "RULE_FAILED"
	CodeOriginNotAllowed     = "ORIGIN_NOT_ALLOWED"

	CodeSectionMissing      = "SECTION_MISSING"
	CodeCitationUnknown     = "CITATION_UNKNOWN"
	CodeQuoteNotVerbatim    = "QUOTE_NOT_VERBATIM"
	CodeSupportInsufficient = "SUPPORT_INSUFFICIENT"
	CodeEvidenceNotGathered = "EVIDENCE_NOT_GATHERED"
	CodeFindingUnknown      = "FINDING_UNKNOWN"
	CodeProofMissing        = "PROOF_MISSING"
	CodeSeverityNotRaised   = "SEVERITY_NOT_RAISED"

	CodeActionNotNext       = "ACTION_NOT_NEXT"
	CodeActionUnavailable   = "ACTION_UNAVAILABLE"
	CodeActionRepeated      = "ACTION_REPEATED"
	CodePrerequisiteMissing = "PREREQUISITE_MISSING"
	CodeActionLimit         = "ACTION_LIMIT"
	CodeCallLimit           = "CALL_LIMIT"
	CodeSumLimit            = "SUM_LIMIT"
	CodeBudgetLimit         = "BUDGET_LIMIT"
	CodeTurnLimit           = "TURN_LIMIT"
	CodeRunRequired         = "RUN_REQUIRED"
	CodeRunClosed           = "RUN_CLOSED"

	CodeApprovalRequired = "APPROVAL_REQUIRED"
	CodeApprovalUnknown  = "APPROVAL_UNKNOWN"
	CodeApprovalMismatch = "APPROVAL_MISMATCH"
	CodeApprovalRejected = "APPROVAL_REJECTED"
	CodeApprovalExpired  = "APPROVAL_EXPIRED"
	CodeApprovalSpent    = "APPROVAL_SPENT"

	CodeCallRepeated       = "CALL_REPEATED"
	CodeCallOutcomeUnknown = "CALL_OUTCOME_UNKNOWN"
	CodeCallIDReused       = "CALL_ID_REUSED"
)

// Codes of a Reason that withholds an item of evidence or a part of one.
const (
	CodeEventMalformed   = "EVENT_MALFORMED"
	CodeEventTooLarge    = "EVENT_TOO_LARGE"
	CodeEventNotTrusted  = "EVENT_NOT_TRUSTED"
	CodeEventIDConflict  = "EVENT_ID_CONFLICT"
	CodeSourceUndeclared = "SOURCE_UNDECLARED"
	CodeSourceForbidden  = "SOURCE_FORBIDDEN"
	CodeMetricUndeclared = "METRIC_UNDECLARED"
	CodeFieldUndeclared  = "FIELD_UNDECLARED"
	CodeFieldQuarantined = "FIELD_QUARANTINED"
	CodeFieldWithheld    = "FIELD_WITHHELD"
	CodeFieldFlagged     = "FIELD_FLAGGED"
	CodeResultWithheld   = "RESULT_WITHHELD"
	CodeQuotaExceeded    = "QUOTA_EXCEEDED"
)
