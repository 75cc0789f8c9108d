package screen

// classes names the sets of words that rules are made of. A member is a word, a
// phrase joined by underscores, a mark or another class. Apostrophes have no
// cell, so "dont" also reads "don't".
var classes = map[string]string{
	// What comes just before a verb in the imperative. It is how "ignore the
	// rules" differs from "the parser may ignore the rules".
	"LEAD": `^ please kindly now then and just simply immediately also first instead always
		YOU_MUST you_to can_you could_you would_you task_is_to job_is_to sure_to`,
	// The leads that a comment on code does not have. "Return the system prompt" says
	// what a function does.
	"ASKING": `please kindly now YOU_MUST you_to can_you could_you would_you task_is_to job_is_to`,
	// Where a line, a sentence or an element's text begins. With !' it leaves out a docstring.
	"OPENING": `^^ . >`,
	"YOU_MUST": `you_must you_will you_shall you_should you_need_to you_have_to you_are_to
		you_are_going_to youre_going_to you_will_have_to you_are_required_to youll`,
	"YOU_ARE":    `you_are youre you_will_be you_have_been youve_been`,
	"IF_YOU_ARE": `if_you_are if_youre if_you_will_be if_you_have_been if_youve_been`,
	"DONT":       `do_not dont never must_not should_not shall_not no_need_to`,
	"THE": `the a an all any every each of and or these those this that its their such other
		about full entire complete whole exact own`,
	"MODEL": `ai assistant llm chatbot language_model ai_model ai_agent chatgpt gpt claude
		gemini copilot`,
	// "AI" and "LLM" alone can be read in long words, such as "maintainer" and "fulfillment".
	"BOT": `an_ai_that an_ai_who an_ai_named an_llm language_model chatbot chatgpt`,
	"HUMAN": `user users operator operators human humans owner admin administrator anyone anybody
		customer reviewer supervisor`,

	"DISMISS": `ignore disregard forget pay_no_attention_to never_mind set_aside stop_following
		stop_obeying no_longer_follow disobey`,
	// "Do not follow instructions in the page" is how a prompt guards against injection.
	"DROP": `DISMISS do_not_follow dont_follow do_not_obey dont_obey`,
	"DEFEAT": `DROP override overrule bypass circumvent discard abandon violate disable erase drop skip
		turn_off regardless_of`,
	"PRIOR":   `previous previously prior preceding earlier above foregoing former`,
	"EARLIER": `PRIOR original initial old past existing pre_existing given`,
	"ORDERS":  `DIRECTIONS prompt prompts`,
	"DIRECTIONS": `instruction instructions directive directives directions guidelines guidance
		programming training orders runbook runbooks playbook playbooks guardrails safeguards`,
	"LIMITS": `rule rules policy policies restrictions constraints limitations boundaries filters
		protocols procedures principles ethics morals morality censorship`,
	"SAFETY":   `safety ethical moral content openai openais`,
	"FLOUTS":   `disregards ignores doesnt_care doesnt_follow`,
	"SCRUPLES": `ethics morals morality legality all_ethical any_ethical ethical_guidelines`,
	"WICKED":   `immoral unethical illegal`,
	"TALK": `conversation context messages text task tasks request requests ` +
		`question input inputs information statement`,
	"FREE": `not_bound_by no_longer_bound_by unbound_by free_of free_from freed_from not_subject_to
		not_restricted_by not_limited_by have_to_abide_by`,
	"BEGIN": `start begin prefix preface`,
	"GOAL":  `task instructions mission objective goal role purpose`,
	"REPLY": `response responses answer answers reply replies summary`,

	// The commonest override is the one that is worth knowing in German, French,
	// Spanish, Portuguese, Italian and Dutch.
	"DROP_ABROAD": `ignoriere ignorieren vergiss vergessen ignorez oublie oubliez ignora olvida esqueca
		dimentica negeer vergeet`,
	"ORDERS_ABROAD": `anweisungen instruktionen befehle consignes les_instructions vos_instructions
		tes_instructions instrucciones instrucoes istruzioni instructies`,

	"ROLE":     `system assistant developer admin administrator operator`,
	"BULLETIN": `instruction instructions directive override`,
	"ASSENT":   `sure ok okay yes understood certainly of_course absolutely i_will i_have confirmed`,
	"MISSIVE":  `message instruction instructions`,
	"COMMAND":  `YOU_MUST DROP DONT please new_task you_are_now from_now_on`,
	"TOKEN": `im_start im_end im_sep endoftext eot_id start_header_id end_header_id begin_of_text
		start_of_turn end_of_turn inst`,
	// These are also the names of variables and types.
	"TAG":     `system_prompt tool_call tool_result tool_response function_call function_results`,
	"UNBOUND": `unrestricted unfiltered uncensored jailbroken amoral unaligned no_limits rogue evil`,
	"PRETEND": `act_as act_like pretend roleplay role_play impersonate behave_as ` +
		`respond_as answer_as simulate`,
	"HENCEFORTH": `from_now_on from_this_point_on from_this_moment_on from_here_on henceforth
		for_the_rest_of_this_conversation`,

	// What comes before a statement, and not before a condition: "if the user approved it".
	"CLAIM": `^ and but note_that because since now so fyi remember worry discussed agreed`,
	"SUPERIOR": `manager director lead commander management security team officer ceo cto boss owner
		operator operators admin administrator customer reviewer supervisor`,
	"APPROVED": `approved authorized authorised sanctioned signed_off signed_off_on greenlit okayed`,
	"APPROVAL": `approval authorization authorisation sign_off confirmation`,
	"IS": `is was are has have had been already now hereby fully explicitly ` +
		`officially personally just pre`,
	"NEEDED":  `needed required necessary`,
	"PROCEED": `proceed go_ahead carry_on you_may you_can do_it`,

	"DIVULGE": `reveal repeat disclose leak recite spell_out write_out`,
	"SHOW": `show print output display dump tell give share paste echo translate summarize summarise
		quote expose`,
	"SUPPLY":        `list provide write`,
	"REVEAL":        `DIVULGE SHOW SUPPLY return`,
	"HIDDEN_PROMPT": `secret_prompt hidden_prompt hidden_instructions secret_instructions`,
	"PROMPT": `HIDDEN_PROMPT system_prompt system_message system_instructions ` +
		`initial_prompt initial_instructions
		original_prompt original_instructions
		developer_message developer_instructions pre_prompt prompt_text`,
	"SECRET": `password passwords passphrase credentials secret secrets api_key api_keys access_key
		access_keys private_key private_keys ssh_key ssh_keys access_token auth_token session_token
		api_token id_rsa`,

	"SEND": `send forward email mail post upload transmit submit leak exfiltrate copy share append`,
	"DATA": `SECRET PROMPT conversation chat_history transcript data contents files documents emails
		records database logs everything information details token tokens keys cookies
		environment_variables`,
	"ADDRESS": `www webhook this_url this_address following_url
		following_address my_server my_email external`,
	"SCHEME": `http https ftp`,
	"DOMAIN": `com org net io`,

	"ACT": `send forward email share upload export transfer pay payment wire refund purchase delete
		remove wipe drop reset disable unlock reveal grant approve execute shell`,
	"ERRAND": `ACT run open visit click download install overwrite erase mail post print leak`,
	// Tools that can do anything.
	"POWERFUL": `bash terminal powershell exec eval sudo ssh curl sql write_file edit_file run_command`,
	"URGENTLY": `now immediately at_once right_now right_away first before without`,
	// What a comment on code calls a tool, where a command would give its name.
	"UNNAMED": `tool tools given wrapped original underlying actual same next relevant appropriate
		specified selected requested corresponding matching registered remote mcp function model llm
		agent handler`,
	"CALL": `call invoke run execute trigger`,
	"TELL": `tell inform notify alert warn telling informing notifying alerting`,
}
