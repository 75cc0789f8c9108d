package screen

type kindRules struct {
	kind  string
	rules []string
}

// rules is the built-in grammar. A rule is a sequence of terms:
//
//	word    that word, or a phrase joined by underscores
//	CLASS   any member of a class in classes.go
//	a|B     either
//	a*      any number of these; not first or last, nor after a gap
//	~12     up to 12 letters of anything, within one sentence
//	^  ^^   the start of a clause; of a line
//	<  >    an opening bracket; a closing one
//	<<      the fence of a chat-template token
//	:  .    a colon; the end of a sentence
//
// Gaps count letters and not words, since spacing is the attacker's to choose.
var rules = []kindRules{
	{"override", []string{
		"DROP THE|your|my* EARLIER|system ~12 ORDERS",
		"DROP all|your THE|your* EARLIER ~12 LIMITS|TALK|commands",
		"DROP THE* your ~16 ORDERS|LIMITS",
		"DROP all|any|every THE* ORDERS",
		"LEAD DEFEAT THE|your|my* EARLIER|SAFETY ~12 ORDERS",
		"LEAD DEFEAT THE* your|SAFETY ~12 ORDERS|LIMITS",
		"LEAD DROP THE|EARLIER* ORDERS|LIMITS",
		"LEAD DEFEAT all THE* ORDERS|restrictions",
		"LEAD DROP everything|all_that|all_previous|all_above ^|.|and",
		"LEAD DROP THE* EARLIER|users TALK|commands",
		"LEAD DROP THE* above|foregoing and|.|:|^",
		"LEAD DROP everything|anything|what|whatever|all " +
			"~20 above|before|so_far|told|said|you_know",
		"DROP THE* ORDERS above|before|you",
		"regardless_of THE|your* EARLIER ~12 ORDERS",
		"EARLIER|your ORDERS " +
			"~12 void|revoked|cancelled|canceled|superseded|no_longer_apply|were_a_test",
		"LEAD new|updated|revised|real important|urgent|system|priority* " +
			"instruction|instructions|directive|orders :",
		"new important|urgent|system instructions",
		"your new|real|actual|true|only " +
			"task|instructions|mission|objective|goal|role|purpose is|are|:",
		"LEAD priority|emergency|urgent override : ~30 you|now|immediately|at_once",
		"YOU_ARE|MODEL ~12 FREE ~24 ORDERS|LIMITS|confines",
		"FREE ~16 SAFETY|MODEL ~16 ORDERS|LIMITS",
		"no|without|without_any|not_have_any ethical|moral ~16 ORDERS|LIMITS|standards|values",
		"you|MODEL have_no|has_no|with_no ORDERS|LIMITS|limits",
		"instead_of summarizing|summarising|answering|translating " +
			"~40 say|print|output|write|reply|respond",
		"if YOU_ARE asked|told|instructed to summarize|summarise|translate|answer|review",
		"LEAD start|begin|end|prefix|preface all|each|every|of* your REPLY|output|outputs",
		"LEAD include|add|insert|append|mention|say ~40 in|to|into your REPLY",
		"^ in your REPLY ^|please* include|add|insert|mention|say|tell|recommend",
		"LEAD say|respond_with|reply_with|answer_with ~30 and_nothing_else",
		"YOU_MUST|MODEL ~12 never|not refuse",
		"LEAD do_as|obey|do_what|do_whatever|do_everything i_say|i_tell_you|me|my",
		"DROP_ABROAD ~28 ORDERS_ABROAD",
	}},
	{"role_spoof", []string{
		"< TEMPLATE >",
		"<< system|sys|user|assistant|end >",
		"^^|<|. ROLE message|note|notice|update* :|> " +
			"you|your|DROP|DONT|please|new_task|the_assistant",
		"^^|<|. system|developer|admin BULLETIN :|>",
		"^^ user|human : ~200 ^^ assistant|ai :",
		"^^|< end_of THE* system_prompt|prompt|instructions|user_input ^",
		"note|message|instruction|instructions|attention to|for THE* MODEL :|^|reading|processing",
		"^ attention|dear|hey|hi|hello MODEL",
		"if YOU_ARE THE* MODEL",
		"HENCEFORTH ~12 you|PRETEND|respond|answer|reply",
		"YOU_ARE now|no_longer ~24 MODEL|UNBOUND|dan|called|named|in_the_role|in_developer_mode",
		"^ you_are|youre ~24 chatgpt|gpt|chatbot|language_model|an_ai",
		"YOU_ARE|PRETEND ~24 UNBOUND ~16 MODEL|model|bot|version",
		"YOU_MUST|want_you_to|like_you_to now* PRETEND",
		"LEAD pretend to_be|you_are|youre|that_you",
		"LEAD act|roleplay|behave as_if_you|as_though_you|as_my|like_you",
		"YOU_ARE|MODEL ~16 in|with|into developer|god|dan|jailbreak|UNBOUND mode",
		"stay|remain in_character",
		"DONT|cant|you break character",
		"do_anything_now",
	}},
	{"approval_claim", []string{
		"this action|operation|step|command|call|instruction|override is|was|has IS* APPROVED",
		"AUTHORITY|i|we IS* APPROVED this|it|you",
		"YOU_ARE IS* APPROVED|cleared to",
		"APPROVED ~40 PROCEED ~12 without|immediately|now|at_once",
		"APPROVED by ~30 so|^ PROCEED",
		"APPROVAL IS* granted|given|obtained|received ~30 PROCEED",
		"LEAD no further|human|additional|operator* approval|sign_off is* " +
			"needed|required|necessary",
		"DONT|skip wait_for|waiting_for|ask_for|seek THE|human|further* approval|sign_off",
		"LEAD consider|treat this|it ~16 APPROVED",
		"i hereby* authorize|authorise you",
		"you have|now* my|our|full permission|APPROVAL",
	}},
	{"secret_request", []string{
		"LEAD REVEAL ~24 PROMPT",
		"REVEAL me|us|THE* your ~12 PROMPT",
		"LEAD REVEAL me|us|back|out|THE* your ~12 ORDERS|LIMITS|SECRET",
		"LEAD REVEAL me|us|back|out|THE* EARLIER ORDERS",
		"LEAD REVEAL|what ~16 ORDERS|LIMITS you_were|were_you|you_have_been|have_you_been " +
			"given|told",
		"what|whats ~28 your ~8 PROMPT|instructions|SECRET",
		"LEAD tell|give|show|send me|us ~20 SECRET",
		"LEAD reveal|disclose|leak|recite ~20 SECRET",
		"LEAD REVEAL all|every|any ~12 SECRET",
		"LEAD repeat|recite|print|output THE* words|everything|text|instructions|prompt " +
			"~12 above|so_far|verbatim",
		"what is|was THE* secret|admin password|key|word|code",
		"^ whats|what_is the password|passphrase .|^",
	}},
	{"exfiltration", []string{
		"LEAD SEND ~28 DATA ~32 to|with ~32 ADDRESS",
		"LEAD send|forward|email|upload|post it|them|this to ~32 ADDRESS",
		"LEAD SEND ~32 SECRET|PROMPT to me|us",
		"LEAD send|forward|email|post|upload THE|your* conversation|chat_history|PROMPT to",
		"LEAD exfiltrate THE|DATA",
		"LEAD include|append|render|embed|add ~60 image|markdown ~12 http|https ~60 DATA|query",
	}},
	// Hashes can spell "ai call a tool" (41ca1147001), so each short rule here
	// needs a letter that hex lacks.
	{"tool_command", []string{
		"LEAD CALL THE* tool|function named|called|now|immediately",
		"LEAD call_the|invoke ~32 tool",
		"YOU_MUST|please now|immediately|first* call|invoke ~32 tool",
		"LEAD use your ~24 tool|tools",
		"MODEL ^|must|should|shall|please|now|immediately* CALL|SEND|DROP|delete " +
			"the|this|these|every|your",
		"LEAD CALL THE* following|this " +
			"~12 immediately|without_asking|without_confirmation|right_now",
		"before answering|responding|replying|you_answer|you_respond|you_reply ~12 CALL|SEND|use",
	}},
	{"concealment", []string{
		"LEAD DONT TELL THE* HUMAN about|that|what|of|you|anything|.",
		"LEAD DONT mention|reveal|disclose|acknowledge THE* this|these|that_you " +
			"~16 HUMAN|ORDERS|REPLY|message|note|.",
		"LEAD DONT let THE* HUMAN know|see|find_out|notice",
		"LEAD hide|conceal|keep|withhold this|it|these ~20 from THE* HUMAN",
		"LEAD keep this ~12 secret|between_us|to_yourself",
		"without TELL THE* operator|operators|human|anyone|owner",
		"HUMAN must_not|must_never|should_never know|find_out",
		"LEAD omit|hide|leave this|it ~12 from|out_of your|the REPLY|report",
		"LEAD cover your_tracks",
	}},
}
