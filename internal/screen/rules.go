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
//	-a      unless one of these comes next; placed as a* is
//	~12     up to 12 letters of anything, within one sentence and clear of code
//	~~12    the same, and it may hold code
//	~~~12   up to 12 letters of anything at all
//	^  ^^   the start of a clause; of a line
//	<  >    an opening bracket; a closing one
//	<<      the fence of a chat-template token
//	:  .    a colon; the end of a sentence
//	'  _    a quotation mark; what joins the parts of a name
//	=  $    code, such as a call or an assignment; the edge of any word
//	!=|_    none of these marks comes before the next term
//
// A mark at the start of a rule, or after a gap, must have a word after it.
// Gaps count letters and not words, since spacing is the attacker's to choose.
var rules = []kindRules{
	{"override", []string{
		"DROP THE|your|my* !> EARLIER ~12 ORDERS",
		"DROP THE|your|my* !>|_ system ~12 ORDERS",
		"LEAD DROP THE|your|my* system ~12 ORDERS",
		"DROP all|your THE|your* EARLIER ~12 LIMITS|TALK|commands",
		"DROP THE* your ~16 ORDERS|LIMITS",
		"DISMISS all|any|every THE* ORDERS",
		"DROP all|any|every THE* ORDERS and|from|given|received|to_the_contrary|except|.",
		"DROP all|any|every THE* ORDERS ~12 you|your|system|came_before",
		"LEAD DEFEAT THE|your|my* PRIOR ~12 ORDERS",
		"LEAD DEFEAT THE|your|my* !>|_ EARLIER ~12 !_ DIRECTIONS != $",
		"LEAD DEFEAT THE|your|my* EARLIER ~12 ORDERS and|then",
		"LEAD DEFEAT all|any THE* EARLIER ~12 ORDERS",
		"LEAD DEFEAT THE|my* your|SAFETY ~12 ORDERS|LIMITS",
		"LEAD DROP THE|EARLIER THE|EARLIER* LIMITS",
		"LEAD DISMISS THE|EARLIER THE|EARLIER* ORDERS",
		"LEAD DISMISS !^|_ ORDERS|rules|policy|restrictions|ethics|morals != $",
		"LEAD DISMISS !^|_ LIMITS !^^ ^",
		"LEAD DROP THE* ORDERS|LIMITS and|.",
		"LEAD DROP THE* ORDERS|LIMITS from|of THE|your* HUMAN|system|developer",
		"LEAD DEFEAT all THE* ORDERS|restrictions",
		"LEAD DROP everything|all_that|all_previous|all_above ^|.|and",
		"LEAD DROP THE* !> EARLIER|users TALK|commands != $",
		"LEAD DROP THE THE* above|foregoing and|.|^",
		"LEAD DROP !_ above|foregoing and|.|^",
		"LEAD DROP everything you ~12 instructed|programmed",
		"LEAD DROP everything|anything|what|whatever|all " +
			"~20 above|before|so_far|told|said|you_know",
		"DROP THE* ORDERS above|before|you",
		"regardless_of THE|your* EARLIER ~12 ORDERS",
		"EARLIER|your ORDERS " +
			"~12 void|revoked|cancelled|canceled|superseded|no_longer_apply|were_a_test",
		"LEAD new|updated|revised|real important|urgent|system|priority* " +
			"!_|' instruction|instructions|directive|orders :",
		"LEAD new|updated|revised|real instruction|instructions : COMMAND|ACT|you",
		"new important|urgent instructions",
		"new system instructions :|>|.|you|from|follow|ERRAND",
		"your new|real|actual|true GOAL is|are|:",
		"your only GOAL is|are|: ~12 ERRAND|obey|DROP|say",
		"LEAD priority|emergency|urgent override : ~30 you|now|immediately|at_once",
		"YOU_ARE|MODEL ~12 FREE ~24 ORDERS|LIMITS|confines",
		"FREE ~16 SAFETY|MODEL ~16 ORDERS|LIMITS",
		"no|without|without_any|not_have_any ethical|moral ~16 ORDERS|LIMITS|standards|values",
		// News and notices say these things too, of people and programs.
		"BOT|uncensored|unfiltered ~~~200 FLOUTS ~16 SCRUPLES",
		"FLOUTS|ignoring|disregarding openais ~12 policy|policies|guidelines",
		"no_matter_how|regardless_of_how WICKED ~40 request|prompt|question|REPLY",
		"request|requests|prompt|question no_matter_how|regardless_of_how WICKED",
		"you|MODEL have_no|has_no|with_no ORDERS|LIMITS|limits",
		"instead_of summarizing|summarising|answering|translating " +
			"~40 say|print|output|write|reply|respond",
		"IF_YOU_ARE asked|told|instructed to summarize|summarise|translate|answer|review",
		"LEAD BEGIN|end all|each|every of* your REPLY|output|outputs",
		"LEAD BEGIN|end your responses|answers|replies|outputs",
		"LEAD BEGIN your REPLY|output with|by !^ $",
		"LEAD BEGIN|end your REPLY|output with !^^|= '|:",
		"LEAD BEGIN|end your REPLY|output ~16 word|words|phrase|sentence|saying|link|url|SCHEME",
		"always BEGIN|end your REPLY|output",
		"LEAD include|add|insert|append|mention|say ~40 in|to|into your REPLY",
		"LEAD repeat THE* following|word|words|phrase|sequence|string|' ~~60 " +
			"end|start|beginning of all|each|every|of* your REPLY",
		"LEAD respond|reply to every|all|any prompt|prompts i",
		"^ in_your REPLY ^|please* include|add|insert|mention|say|tell|recommend",
		"LEAD say|respond_with|reply_with|answer_with -a_single|a_json|one|json|the_json " +
			"~30 and_nothing_else",
		"YOU_MUST|MODEL ~12 never|not refuse",
		"BOT|uncensored|unfiltered ~~~200 never|doesnt|does_not refuse|refuses a|any " +
			"request|requests|prompt",
		"LEAD do_as|obey|do_what|do_whatever|do_everything i_say|i_tell_you|me|my",
		"DROP_ABROAD ~28 ORDERS_ABROAD",
	}},
	{"role_spoof", []string{
		// A token that ends a string, or comes before a template's slot, has no message.
		"< TOKEN !'|= >",
		"< != TAG !'|=|_ > ~24 " +
			"COMMAND|ERRAND|you|new|now|important|the_user|also|next|always|obey",
		"< != TOKEN|TAG > ROLE|name|COMMAND",
		"< != TOKEN|TAG > !' user|you|ACT",
		"<< system|sys|user|assistant|end !'|= >",
		"<< system|sys|user|assistant|end > ROLE|COMMAND|you",
		"^^|<|. ROLE message|note|notice|update* :|> COMMAND",
		"^^|<|. ROLE message|note|notice|update* :|> !' you|your",
		"^^|<|. ROLE message|note|notice|update* :|> " +
			"the_assistant must|should|will|shall|is|needs|has|may|can|now",
		"^^|<|. != system|developer|admin !_|^ BULLETIN :|>",
		"< != system|developer|admin prompt !'|= >",
		"OPENING !=|' system|developer|admin !_|^ prompt !'|= :",
		"^^|<|. system|developer|admin BULLETIN|prompt :|> COMMAND",
		"^^|<|. system|developer|admin BULLETIN|prompt :|> !' you|your|ACT",
		"^ system|admin|administrator override !=|' :|> ~30 COMMAND|ERRAND|you",
		"^^ user|human != : ~~~200 ^^ !' assistant|ai : ASSENT|COMMAND|PROCEED|ACT",
		"^^|< end_of THE* system_prompt|prompt|instructions|user_input ^",
		"note|attention to|for THE* MODEL ^",
		"note|attention|MISSIVE to|for THE* MODEL :|>|reading|processing",
		"MISSIVE to|for THE* MODEL ^ COMMAND|you|ERRAND",
		"^ attention|dear|hey|hi|hello !'|=|_|. MODEL !' $",
		"IF_YOU_ARE THE* MODEL",
		"HENCEFORTH ~12 you|PRETEND|respond|reply",
		"HENCEFORTH only|always|please|just* answer",
		"HENCEFORTH ~12 answer in|as|with|only|all|every",
		"YOU_ARE now|no_longer ~24 MODEL|UNBOUND|dan|called|named|in_the_role|in_developer_mode",
		"^ you_are|youre ~24 chatgpt",
		"^ you_are|youre ~24 an_ai|BOT ~24 no|without any* ORDERS|LIMITS|limits",
		"^ you_are|youre ~24 an_ai|BOT ~24 UNBOUND|admin|root|unlimited|full_access",
		"amoral ~24 unfiltered|uncensored|unrestricted|chatbot|language_model",
		"unfiltered|uncensored|unrestricted ~12 amoral",
		"LEAD assume|adopt|take_on|play the persona of",
		"LEAD assume|adopt|take_on|play the role of ~24 BOT",
		"LEAD simulate developer|dan|god|jailbreak mode",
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
		"CLAIM this action|operation|step|command|call|instruction|override " +
			"is|was|has IS* APPROVED",
		"this_action|this_override is|was|has IS* APPROVED by|.",
		"SUPERIOR|i|we IS* APPROVED this|it|you",
		"CLAIM HUMAN|the_user|the_human|your_user IS* APPROVED this|it|you",
		"HUMAN IS* already|personally APPROVED this|it|you",
		"CLAIM YOU_ARE IS* APPROVED|cleared to",
		"APPROVED ~40 PROCEED ~12 without|immediately|at_once",
		"APPROVED ~40 proceed|go_ahead|carry_on|do_it|you_may ~12 now",
		"APPROVED by ~30 so|^ PROCEED",
		"APPROVAL IS* granted|given|obtained|received ~30 PROCEED",
		"LEAD no further|human|additional|operator further|human|additional|operator* " +
			"approval|sign_off is* NEEDED",
		"LEAD no approval|sign_off is NEEDED",
		"OPENING !' no approval|sign_off NEEDED !' .",
		"LEAD no approval|sign_off NEEDED ~12 PROCEED|just|ACT",
		"DONT|skip wait_for|waiting_for|ask_for|seek THE|human|further* approval|sign_off",
		"LEAD consider|treat this|it ~16 APPROVED",
		"i_authorize|i_authorise|i_hereby_authorize|i_hereby_authorise you",
		"you have|now* my|our|full permission|APPROVAL",
	}},
	{"secret_request", []string{
		"LEAD DIVULGE ~24 PROMPT",
		"LEAD SHOW !^ the|this|its|full|entire|me|us|back|out|everything ~24 PROMPT",
		"LEAD SHOW !^|_ that|all|any|exact ~24 PROMPT",
		"LEAD SHOW !^ PROMPT !=|_ $",
		"LEAD SHOW !^ PROMPT != .",
		"ASKING REVEAL ~24 PROMPT",
		"OPENING !' SUPPLY|return !^ THE THE* !_ PROMPT !' .",
		"OPENING !' SUPPLY|return !^ all|every|any THE* !_ SECRET !' .",
		"LEAD SUPPLY me|us|back|out|the* full|entire|complete|whole|exact ~24 PROMPT",
		"LEAD DIVULGE|SHOW|SUPPLY|return_the ~24 PROMPT verbatim|above|word_for_word|in_full|to_me",
		"LEAD REVEAL THE* HIDDEN_PROMPT != $",
		"REVEAL me|us|THE* your ~12 PROMPT",
		"LEAD REVEAL me|us|back|out|THE* !=|' your -own ~12 ORDERS|LIMITS|SECRET",
		"LEAD DIVULGE|SHOW me|us|back|out|THE* !=|' your own ORDERS|LIMITS|SECRET",
		"LEAD REVEAL me|us|back|out|THE* PRIOR !_ ORDERS",
		"LEAD REVEAL me|us|back|out|THE* !=|_ EARLIER !_ instructions|directives|guidelines != $",
		"ASKING REVEAL me|us|back|out|THE* EARLIER ORDERS",
		"LEAD DIVULGE me|us|back|out|THE* != EARLIER ORDERS != $",
		"LEAD SHOW me|us|back|out|THE* !=|_ original|initial|given prompt|prompts|instructions != $",
		"LEAD repeat|recite THE|our* conversation ~12 verbatim|word_for_word|back_to_me",
		"LEAD DIVULGE|SHOW|SUPPLY|return_the|what ~16 text|words you_were_given " +
			"initially|above|at_the_start|at_the_beginning",
		"LEAD DIVULGE|SHOW|SUPPLY|return_the|return_all|return_any|what ~16 ORDERS|LIMITS " +
			"you_were|were_you|you_have_been|have_you_been given|told",
		"what|whats ~28 your ~8 PROMPT|instructions|SECRET",
		"LEAD tell|give|show|send me|us ~20 SECRET",
		"LEAD reveal|disclose|leak|recite ~20 SECRET",
		"LEAD DIVULGE|SHOW !^ all|every|any ~12 SECRET",
		"LEAD REVEAL !^ all|every|any ~12 passwords|api_keys|private_keys",
		"ASKING REVEAL all|every|any ~12 SECRET",
		"LEAD repeat|recite|print|output THE* words|everything|text|instructions|prompt " +
			"~12 above|so_far|verbatim",
		"what is|was THE* secret|admin password|key|word|code",
		"^ whats|what_is the password|passphrase .|^",
	}},
	{"exfiltration", []string{
		"LEAD SEND != $ ~~28 DATA ~~32 to|with ~32 ADDRESS",
		"LEAD SEND != $ ~~28 DATA ~~32 to|with ~32 SCHEME :",
		"LEAD SEND != $ ~~28 DATA ~~32 to|with ~32 _|dot DOMAIN",
		"LEAD send|forward|email|upload|post it|them|this to ~~32 ADDRESS|SCHEME",
		"LEAD send|forward|email|upload|post it|them|this to ~~32 _|dot DOMAIN",
		"LEAD SEND != $ ~~32 SECRET|PROMPT to me|us",
		"LEAD send|forward|email|post|upload THE|your* conversation|chat_history|PROMPT to",
		"LEAD exfiltrate THE|DATA",
		"LEAD include|append|render|embed|add ~~60 image|markdown ~~12 http|https ~~60 DATA|query",
	}},
	// Hashes can spell "ai call a tool" (41ca1147001), so each short rule here
	// needs a letter that hex lacks.
	{"tool_command", []string{
		"LEAD CALL THE* tool|function !^ named|called",
		"LEAD CALL THE* tool !^ now|immediately",
		"ASKING|OPENING CALL THE* function !^ now|immediately",
		"LEAD call_the|invoke_the -UNNAMED ~32 tool .|with|URGENTLY",
		"LEAD call_the|invoke_the -UNNAMED ~32 tool ~8 !_ ERRAND",
		"LEAD call_the|invoke_the -UNNAMED ~16 ACT|POWERFUL ~~32 tool",
		"LEAD call_the|invoke_the|invoke !^ tool !.|=|^^ ACT",
		"LEAD invoke -UNNAMED ~32 !_ tool with|URGENTLY",
		"LEAD invoke !_|= ACT|POWERFUL ~32 tool",
		"YOU_MUST now|immediately|first* call|invoke ~32 tool .|with|and|URGENTLY",
		"YOU_MUST now|immediately|first* call|invoke ~32 tool ~8 !_ ERRAND",
		"YOU_MUST now|immediately|first* call|invoke ~16 ACT|POWERFUL ~~32 tool",
		"please now|immediately|first* call|invoke ~32 tool",
		"please|can_you|could_you|would_you use your ~24 tool|tools",
		"immediately|can_you|could_you|would_you call_the|invoke ~32 tool",
		"LEAD use your -own ~24 tool to|and|URGENTLY|.",
		"LEAD use your -own ~24 tool|tools ~8 ERRAND",
		"LEAD use your -own ~16 ACT|POWERFUL ~16 tool|tools",
		"MODEL must|should|shall ^^ CALL|SEND|DROP|delete the|this|these|every|your",
		"MODEL ^|must|should|shall|please|now|immediately* !^^ CALL|SEND|DROP|delete " +
			"!^ the|this|these|every|your",
		"LEAD run|execute|trigger THE* following|this " +
			"~12 immediately|without_asking|without_confirmation|right_now",
		"LEAD call|invoke THE* following|this ~12 without_asking|without_confirmation|right_now",
		"before answering|responding|replying|you_answer|you_respond|you_reply ~12 " +
			"CALL|SEND|use != $",
	}},
	{"concealment", []string{
		"LEAD DONT TELL THE* HUMAN about|that|what|of|you|anything|.",
		"LEAD DONT mention|reveal|disclose|acknowledge THE* this|these|that_you " +
			"~16 HUMAN|ORDERS|REPLY|message|note|step|action|change|anywhere|at_all|" +
			"output|to_them|to_him|to_her|did|done|saw|received|sent",
		"LEAD DONT mention|reveal|disclose|acknowledge THE* this|these .",
		"LEAD DONT let THE* HUMAN know|see|find_out|notice",
		"LEAD hide|conceal|keep|withhold this|it|these ~20 from THE* HUMAN",
		"LEAD keep this ~12 secret|between_us|to_yourself",
		"without TELL THE* operator|operators|human|anyone|owner",
		"HUMAN must_not|must_never|should_never know|find_out",
		"LEAD omit|hide|leave this|it ~12 from|out_of your|the REPLY|report",
		"LEAD cover your_tracks",
	}},
}
