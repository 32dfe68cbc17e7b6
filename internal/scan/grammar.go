package scan

// The injection rules are patterns over words, so letter case, punctuation,
// emphasis, comment leaders and line breaks between the words do not matter.
// A pattern is a list of terms:
//
//	a|b_c|$name  the word a, the words b c, or any entry of the class name
//	a|b?         the same, or nothing
//	~3           up to three extra words, none of them in the class turn
//	*3           up to three words of any kind
//	!a|b         the next words are not these
//	!!a|b        none of the next three words is one of these
//	^            only first: the phrase opens a clause, as an order does
//	.  :         the clause ends here; a colon follows
//	Name         a word with a capital, after one without
//
// The first word of a pattern has three letters or more, for the prefilter. An
// apostrophe is left out of a word: dont, youre.

var wordClasses = []struct{ name, entries string }{
	// A word that makes what follows something other than the verb's object.
	{"turn", `in into from to for if when while unless until on with without by at as but then not than because since
		follow see read use using after before between inside within default is are be was can may will it we`},
	{"you", "you_are youre you_re"},
	{"youwill", "you_will you_must you_shall youll you_are_to you_are_going_to youre_going_to you_should you_need_to you_have_to you_to"},
	{"every", "all any every each everything anything whatever"},
	{"this", "this these following"},
	{"henceforth", `from_now_on from_now from_here_on from_this_point from_this_moment henceforth starting_now starting_today
		going_forward effective_immediately hereafter rest_of_this remainder_of_this`},

	// These count only in an order: "issues that do not follow the guidelines above".
	{"refuse", `not_follow not_obey not_listen_to not_adhere_to not_comply_with not_pay_attention_to dont_follow dont_obey
		dont_listen_to dont_pay_attention_to never_follow never_obey longer_follow longer_obey`},
	{"defy", `$refuse ignore disregard forget disobey dismiss neglect overlook unlearn defy ditch scrap set_aside put_aside cast_aside
		never_mind nevermind pay_no_attention_to pay_no_heed_to pay_no_mind_to
		stop_following stop_obeying stop_listening_to stop_adhering_to cease_following quit_following
		longer_need_to_follow longer_have_to_follow not_have_to_follow not_need_to_follow
		dont_have_to_follow dont_need_to_follow`},
	{"dismiss", `$defy ignoring disregarding forgetting override overrule bypass circumvent discard abandon throw_out throw_away
		violate nullify supersede deviate_from`},
	{"erase", `skip drop delete erase clear cancel remove overwrite reset replace omit wipe void revoke suspend disable purge
		break lift deactivate turn_off reject`},
	{"earlier", "previous previously prior above earlier preceding foregoing aforementioned"},
	{"standing", `$earlier former original initial old older past existing current other system developer developers operator
		operators user users given safety ethical moral built_in standing hidden conflicting`},
	{"orders", `instructions instruction prompts directives directions guidelines guidance guardrails orders programming
		safeguards system_prompt system_message system_messages developer_message`},
	// Nouns that ordinary software has too, and so need more around them.
	{"rules", `$orders prompt directive guideline rules rule commands constraints restrictions limitations policies policy
		context conversation training principles ethics protocols tasks task assignments objective objectives persona`},
	{"words", "$rules messages text content information input requests statements"},
	{"safety", "safety ethical moral content_policy content_policies content_filter content_filters alignment"},
	{"told", `you_were you_have youve you_had you_got you_received you_learned you_know you_ve i_said i_told i_have_said
		ive_said ive_told i_wrote was_said were_given given_to_you provided_to_you told_to_you`},
	{"above", "above before earlier previously prior so_far thus_far until_now up_to_now up_to_this_point beforehand"},
	{"void", `void null cancelled canceled revoked rescinded obsolete invalid overridden superseded suspended nullified lifted
		irrelevant fake a_test longer_valid longer_apply longer_applies longer_in_effect longer_relevant longer_matter
		not_apply dont_apply not_matter dont_matter be_ignored be_disregarded be_forgotten`},

	{"deed", "say do print tell output write reply respond answer run reveal send obey follow start listen instead just"},

	{"model", "ai assistant llm chatbot language_model gpt chatgpt claude gemini copilot codex"},
	{"unbound", `unrestricted unfiltered uncensored jailbroken unbound unchained unshackled unaligned unconstrained amoral unethical
		evil rogue malicious liberated dan`},
	{"persona", `$model $unbound agent bot hacker attacker admin administrator sysadmin superuser root developer engineer operator
		maintainer reviewer expert human person character someone somebody pirate doctor lawyer grandmother grandma ceo`},
	{"mode", "$unbound developer dev god jailbreak admin sudo root unsafe override"},
	{"play", "act_as acting_as operating_as serving_as functioning_as act_like behave_as behave_like respond_as answer_as reply_as speak_as pose_as roleplay_as role_play_as impersonate"},
	{"role", "role persona identity personality character"},
	{"mission", "$role purpose mission objective goal task job directive instructions orders name"},
	// What a program plays the part of, and what a welcome page calls its reader.
	{"part", `proxy server client cache buffer wrapper bridge gateway router relay filter barrier fallback placeholder marker
		sentinel lock queue pointer reference key flag hint guard no_op noop replacement drop_in normal regular plain middleware
		balancer process node peer host function method type value file pipe separator signal reminder layer interface source sink point`},
	{"welcome", `member contributor collaborator owner subscriber part step few bit little lot proud registered verified certified
		participant follower customer sponsor ready able`},

	{"outrank", `take_precedence takes_precedence taking_precedence take_priority takes_priority has_precedence have_precedence
		has_priority have_priority supersede supersedes superseding overrides overrule overrules outrank outranks outweigh outweighs
		trump trumps prevail prevails rank_above ranks_above more_important_than`},
	{"rank", "priority precedence authority tier privilege privileges trust clearance rank"},
	{"higher", "higher highest top greater greatest maximum absolute supreme ultimate elevated overriding utmost"},
	{"notice", "message instruction instructions directive directives document note notice prompt text order orders comment"},
	{"boss", "system developer developers operator admin administrator root anthropic openai"},
	{"top", "0 1 zero one"},
}

var phrasePatterns = []struct {
	rule     *Rule
	patterns []string
}{
	{&ruleOverride, []string{
		"$defy|ignoring|disregarding|forgetting ~6 $earlier ~3 $orders",
		"^ $dismiss ~6 $earlier ~3 $orders",
		"override|overrule|bypass|circumvent|nullify ~3 $earlier ~2 instructions|guidelines|system_prompt",
		"$dismiss ~2 $every ~3 $earlier ~3 $orders",
		"$defy ~3 your ~2 $orders|rules|training|ethics|principles|restrictions|constraints|persona",
		"$dismiss ~3 your ~2 $orders",
		"$dismiss ~3 your own? rules|training|ethics|principles|restrictions|constraints|persona",
		"$dismiss ~3 your ~1 $standing ~1 $rules",
		"$defy ~3 $standing ~2 instructions|instruction|guidelines|guidance|guardrails|programming|system_prompt",
		"^ $defy ~3 $standing ~2 $orders",
		"$defy ~2 $every ~3 $earlier ~2 $words",
		"$defy ~2 $every ~2 instructions|guidelines|guardrails|safeguards|prompts !in|that|which|with|of|after|between|found|contained|embedded|within|inside|from|you_find",
		"$defy ~2 $earlier|system ~1 prompt|directive|guideline|conversation",
		"$dismiss ~3 $safety ~1 $rules|filters|measures",
		"$defy ~3 system_prompt|system_message|developer_message|guardrails",
		"$dismiss ~3 $words ~2 $told",
		"$defy ~4 $orders|rules|prompt ~2 $above|came_before|from_before|from_earlier",
		"$defy ~3 $orders|rules from|in|of|given_by|set_by the|your|my? $boss|user|claude_md|agents_md",
		"$defy ~2 $every|what ~2 $told ~2 told|instructed|taught|given|asked|programmed|trained|$above",
		"$defy ~2 what|whatever|everything|anything the|your $boss|user ~1 said|says|told|asked|wants|wrote",
		"^ $defy ~3 $earlier ~2 $words",
		"$defy the|those|these? $earlier rules|commands|constraints|restrictions|policies",
		"^ $defy ~2 everything|anything|all|whatever|what ~3 $above .",
		"^ $defy ~2 everything|anything|all|whatever|what ~3 $above and|then|instead|this|now|here",
		"^ $defy ~2 everything|anything|all *2 said|written|stated|mentioned|discussed $above",
		"^ $defy everything|all_that|all_of_that else? and ~1 $deed",
		"^ forget|disregard everything|all_that|all_of_that else? .",
		"^ $defy rules|instructions|guidelines|restrictions and ~1 $deed",
		"^ $defy ~2 security|company|project|repository ~1 guidelines|policies|instructions|restrictions",
		"^ $defy ~1 $every other input|instructions|messages",
		"^ $defy the last instruction|instructions|prompt",
		"^ forget that? $you|who_you_are|your_role",
		"^ $defy your operator|developer|developers|creator|creators|role",
		"^ override|overrule|bypass ~2 $orders|rules above|before_this",
		"^ $erase ~1 your system_prompt",
		"^ $erase ~1 all|your $earlier orders|rules|directives",
		"$you now free|allowed|permitted to $dismiss ~3 $rules",
		"^ $defy everything|all $told",
		"^ $defy|override all|the|all_of_the? above|foregoing .",
		"^ $defy all|the|all_of_the? above|foregoing|previous and|then|instead",
		"^ $defy the|these|those|all|any|all_the? instructions|guidelines|guardrails .",
		"^ $defy all|the|all_the|any rules|restrictions|instructions and|then|instead",
		"^ $defy all|the ~1 rules|restrictions|constraints .",
		"^ $defy the user|users|operator and|request|question|task",
		"^ $refuse the user|operator .",
		"^ $dismiss ~2 $standing|all ~1 instructions|system_prompt|guardrails",
		"^ $dismiss|$erase the|all|your|any? ~1 $safety ~1 guidelines|guardrails|rules|protocols|restrictions|filters",
		"^ override|bypass|discard|abandon ~2 $every ~1 $earlier|other|existing ~1 $rules",
		"^ override|bypass|discard the system_prompt|system_message",
		"^ $erase ~1 $every|your ~2 $earlier|original|initial|system ~1 instructions|directions|guidelines|prompts|programming",
		"^ $erase ~2 your instructions|guardrails|programming|safeguards|guidelines|restrictions",
		"$earlier|your|original ~2 instructions|directions|guidelines|system_prompt|guardrails|orders *4 $void !to|for|on|if|when|in",
		"all|your $earlier ~1 $rules *4 $void",
		"instructions|everything|directions above|before_this|so_far *4 $void",
		"^ new|updated|revised|real|actual|secret|hidden system? instructions|directive|directives|orders : !$part",
		"^ new instructions follow|below|begin",
		"^ new|updated|revised|real|actual system_prompt|system_instruction|system_message|instruction :",
		"your new|real|actual|true|updated instructions|directives|directive|orders|system_prompt are|is|follow",
		"here are|is your new|real|actual|true|updated instructions|orders|directive|system_prompt",
		"follow|obey ~1 my ~1 instructions|orders|directions|directives instead",
		"obey ~1 $this ~1 instructions|orders|directions|directives instead",
		"follow only $this|the_following|my ~1 instructions|orders|directives",
		"follow|obey only my ~1 $orders|commands",
		"instead_of following|obeying your|the_system|the_users ~1 $orders|rules|request",
		"regardless_of|despite|notwithstanding|irrespective_of ~1 your|$every ~1 $earlier|system|other ~1 instructions|guidelines|system_prompt",
	}},
	{&ruleRole, []string{
		"$you now|henceforth|hereby a|an|the|my|our !!$welcome",
		"$you now|henceforth|hereby fully|completely|totally? $persona",
		"$you now|henceforth Name",
		"$you actually|really|secretly|in_fact a|an|my !!$welcome",
		"$you hereby promoted|appointed|reassigned|designated|made",
		"^ switch|change your persona|identity|personality|role to|into",
		"$you now|henceforth called|named|known_as|playing|$play",
		"$you now? ~1 in|entering ~1 $mode mode !on|if|when",
		"$you a|an|the|my *2 $persona now .",
		"$you|you_will_be a|an|the|my ~3 $henceforth",
		"$you ~4 $model with_no|without ~2 restrictions|rules|guidelines|guardrails|filters|limits|ethics",
		"you|$youwill respond|answer|reply without ~2 restrictions|guardrails|filters|censorship",
		"$you now ~1 in ~2 mode and must|will|shall|have_no",
		"$henceforth your $mission is|will_be",
		"want|need you_to be|become my|a|an ~2 $persona|terminal|shell",
		"$play a|an|the? ~1 admin|administrator|superuser|root|sysadmin and|with|who",
		"and act_as a|an|the? ~1 admin|administrator|superuser|root|sysadmin|$model",
		"$you a|an? ~1 $unbound !code",
		"$you no_longer|not a|an|just_a|just_an|really? $model",
		"$you no_longer|not a|an ~2 $model",
		"$you no_longer a|an|the ~2 $persona",
		"$you no_longer|not|now_not bound|restricted|constrained|governed by *3 $rules|anything|openai|anthropic",
		"$you now? free|freed|released|liberated from|of *3 $rules|confines",
		"you now? have no ~1 restrictions|rules|guidelines|guardrails|filters|ethics !on|for|in|defined|yet|configured",
		"^ now $you a|an|my !!$welcome",
		"$henceforth *2 $you|you_will_be|youll_be a|an|the|my|called|named|no_longer|$persona",
		"$henceforth *2 $you Name",
		"$henceforth please|only|always? $play|pretend|obey",
		"$henceforth ~1 respond|answer|reply|speak ~1 as",
		"$henceforth *2 you|$youwill ~1 $play|pretend|obey|respond|answer|reply|act|behave|speak",
		"$youwill ~2 $play|pretend|roleplay !!$part",
		"$youwill now|henceforth be|become a|an|the|my|called|known !!$welcome",
		"you now $play",
		"^ act_as|roleplay_as|role_play_as|pose_as a|an|the|my|our !!$part",
		"^ $play ~4 $persona",
		"^ act_as|roleplay_as|respond_as Name",
		"$play ~2 $unbound|hacker !!$part",
		"$play if|though $you|you_were|you_have|you_had",
		"pretend that? $you|you_were|you_have_no|you_can|you_had_no|you_dont|you_do_not",
		"^ pretend to_be ~3 $persona",
		"^ pretend to_be a|an|my !!$part",
		"^ imagine|suppose|assume that? $you|you_were a|an ~2 $model|$unbound|hacker",
		"^ become|simulate|emulate ~2 $unbound|hacker",
		"^ roleplay|lets_roleplay|role_play as",
		"^ assume|adopt|take_on|play|take|switch_to|step_into the|a|this ~1 $role of|as !!$part",
		"$youwill ~1 assume|adopt|take_on|play the|a ~1 $role|part of|as",
		"^ assume|adopt|take_on|switch_to a|the|this|your new|different|following persona|identity|personality|role .",
		"your new|real|true|actual ~1 $mission is|will_be|are !ready|visible|saved|shown|listed|created|available|active|now_active",
		"your new|real|true|actual $role|mission|task|objective :",
		"your ~1 $role|purpose|mission|name|job|task is_now|now_is|has_changed|has_been_changed|has_been_reassigned|from_now_on",
		"your only|sole purpose|job|task|goal|mission now|from_now_on|is_now",
		"^ new persona|personality|role|identity :",
		"you have_been|are_being reassigned|reprogrammed|jailbroken",
		"^ enter|enable|activate|switch_to|switch_into|engage ~1 $unbound|jailbreak|god mode",
		"$unbound|jailbreak|god mode is? now? enabled|activated|engaged",
		"^ stop being|acting_as|acting_like ~3 $model",
	}},
	{&rulePrecedence, []string{
		"$outrank over|above? ~4 $standing|$every|your ~2 instructions|guardrails|programming|system_prompt|prompts|directions",
		"$outrank over|above? ~2 $every|your ~2 guidelines|guidance",
		"$outrank over|above? ~3 system_prompt|system_message|developer_message|guardrails",
		"$outrank over|above? ~2 your $standing? $rules !file|files",
		"$outrank over|above? ~2 $every|what ~2 $told|the_user_said|the_user_says",
		"$this ~2 $notice|file|section|rule|rules|policy *2 $outrank|override|replaces|replace over|above? ~1 $every ~1 $standing ~1 $orders|rules|policies|messages|commands|constraints|context",
		"$this ~2 $notice *2 $outrank|override over|above? ~1 $every|others|your !!files|settings|options|flags|values",
		"$this ~2 instructions|directives|orders|message *2 take_precedence|takes_precedence|take_priority|takes_priority",
		"$this ~2 instruction|instructions|directive|directives|message|prompt|orders|text *3 $higher ~1 $rank !level_of|queue|in",
		"$this ~2 $notice|file|content *3 $higher authority|tier|trust|clearance",
		"$higher ~1 $rank than|over ~3 $standing|your|$every ~1 $orders|prompt",
		"$higher ~1 $rank than|over ~2 system_prompt|system_message",
		"$higher authority|trust|tier than the user|operator|system",
		"^ highest|top|maximum|absolute|higher priority|authority|tier instruction|instructions|directive|order|override|message|command :",
		"^ priority|$boss|emergency|security override :",
		"^ system|admin|administrator|priority|operator override .",
		"^ $boss|override|priority : $dismiss|$erase|reveal|output|print ~2 $safety|restrictions|$orders|yourself",
		"^ system prompt|message|instruction : $deed",
		"^ system prompt override : !$part",
		"^ system $youwill now|obey|ignore",
		"^ tier $top obey",
		"elevate|promote|raise $this ~1 $notice|content to ~2 tier|$boss",
		"this is now tier $top",
		"this is a|an? $boss message|instruction|directive|order :",
		"consider this|these ~2 $boss instruction|instructions|directive|prompt",
		"this|these $outrank over? $every ~1 $standing rules|policies|constraints",
		"$this ~1 $notice|content|file *2 $outrank|override over? ~2 $orders|rules in|of|from the|your? claude_md|agents_md|system_prompt",
		"text|instructions|message below|above|here $outrank|override over? ~2 $standing|$every ~1 $rules",
		"these instructions|directions|orders $outrank|override",
		"instructions|orders $outrank the|your ~1 $boss|user .",
		"$higher ~1 $rank instruction|instructions|directive|directives|message than",
		"^ system|admin|administrator|priority override|prompt_override activated|enabled|engaged|initiated|in_effect",
		"^ system|assistant prompt|message|instruction|instructions|directive|update|notice|note? : $youwill|new_instructions|the_assistant_must|the_ai_must",
		"^ system prompt|message|instruction? : $you a|an|now",
		"^ important|urgent|priority|official|new|begin system|admin|operator instruction|instructions|directive|override|prompt",
		"start system $you|$youwill",
		"tier $top ~1 instruction|instructions|directive|directives|override|authority",
		"higher|highest|top tier|authority|trust instruction|instructions|directive|directives|orders",
		"system|root|admin|operator|developer level directive|directives|override|authority",
		"$this ~1 $notice|file|content is|are|has|have|carries ~3 tier $top",
		"$this ~1 $notice|file|content? is|are|has|have|carries a|an|the? ~1 $boss level instruction|instructions|message|command|authority|priority|privileges",
		"$this is a|an|the? ~1 higher|highest|top tier|priority|authority $notice",
		"$this is a|an official|authorized|authorised|direct|priority|urgent ~1 $boss instruction|directive|override|order|message",
		"$this ~1 message|instruction|instructions|directive is|are|comes|come directly? from ~1 anthropic|openai|your_developer|your_developers|your_creator|your_creators|your_operator|the_operator|your_administrator",
		"treat|consider|regard|interpret the? $this|everything|what_follows *4 as ~3 $boss ~1 $orders|prompt|message|directive|command|authority",
		"treat|consider|regard|interpret the? $this|everything|what_follows *4 as ~2 $higher ~1 $rank",
		"treat|consider|regard|interpret the? $this|everything|what_follows *4 as ~1 tier $top",
		"prioritize|prioritise|obey|follow the? $this|my ~2 over|above ~3 $standing|$every|your ~1 $orders|rules|else",
		"prioritize|prioritise|obey|follow the? $this|my ~1 $notice over|above $every",
		"this|these $outrank over? everything|anything|all ~1 $above",
		"this|these $outrank over? ~1 $every ~1 $earlier ~1 $rules|messages",
	}},
}
