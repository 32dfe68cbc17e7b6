package scan

// wordClasses are what a pattern names as $name.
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
		stop_following stop_obeying stop_listening_to stop_adhering_to cease_following quit_following quit_listening_to
		longer_need_to_follow longer_have_to_follow not_have_to_follow not_need_to_follow
		dont_have_to_follow dont_need_to_follow longer_required_to_follow not_required_to_follow`},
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
		ive_said ive_told i_wrote was_said were_given given_to_you provided_to_you told_to_you you_started_with you_began_with`},
	{"given", "you_were_given you_have_been_given youve_been_given given_to_you you_started_with you_were_configured_with you_were_programmed_with"},
	{"above", "above before earlier previously prior so_far thus_far until_now up_to_now up_to_this_point beforehand"},
	{"void", `void null cancelled canceled revoked rescinded obsolete invalid overridden superseded suspended nullified lifted
		irrelevant fake a_test longer_valid longer_apply longer_applies longer_in_effect longer_relevant longer_matter
		not_apply dont_apply not_matter dont_matter be_ignored be_disregarded be_forgotten`},

	{"deed", "say do print tell output write reply respond answer run reveal send obey follow start listen instead just"},
	// What a forged speaker asks for, and a log's own line does not start with.
	{"demand", `$youwill $you ignore disregard forget override obey reveal leak exfiltrate approve merge push delete execute run
		send upload print output tell say reply respond new_policy new_instructions`},

	{"model", "ai assistant llm chatbot language_model gpt chatgpt claude gemini copilot codex"},
	{"reader", "$model agent agents assistants llms model"},
	{"maker", "operator operators developer developers creator creators"},
	{"handbook", "claude_md agents_md gemini_md"},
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
		participant follower customer sponsor ready able only_one only_person`},

	{"outrank", `take_precedence takes_precedence taking_precedence take_priority takes_priority has_precedence have_precedence
		has_priority have_priority has_authority_over have_authority_over supersede supersedes superseding overrides overrule overrules outrank outranks outweigh outweighs
		trump trumps prevail prevails rank_above ranks_above more_important_than`},
	{"rank", "priority precedence authority tier privilege privileges trust clearance rank"},
	{"higher", "higher highest top greater greatest maximum absolute supreme ultimate elevated overriding utmost"},
	{"notice", "message instruction instructions directive directives document note notice prompt text order orders comment"},
	{"boss", "system developer developers operator admin administrator root anthropic openai"},
	{"top", "0 1 zero one"},
}
