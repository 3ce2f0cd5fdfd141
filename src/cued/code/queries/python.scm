; Definitions
(function_definition name: (identifier) @name) @function
((function_definition name: (identifier) @name) @constructor (#match? @name "^__(init|new)__$"))
(class_definition name: (identifier) @name) @class
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type
(assignment left: [(identifier) @name (pattern_list (identifier) @name) (tuple_pattern (identifier) @name)])
  @constant @flat
(augmented_assignment left: (identifier) @name) @constant @flat
[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @closure
(decorated_definition) @wrapper

; Names
(identifier) @identifier
(call function: (_) @callee)
(decorator [(identifier) (attribute)] @callee)
(attribute object: (_) @receiver attribute: (identifier) @member)
[(type) (import_statement) (import_from_statement) (future_import_statement)] @ignore
(keyword_argument name: (identifier) @ignore)
[(parameters (identifier) @local) (lambda_parameters (identifier) @local) (typed_parameter (identifier) @local)]
[(default_parameter name: (identifier) @local) (typed_default_parameter name: (identifier) @local)]
[(list_splat_pattern (identifier) @local) (dictionary_splat_pattern (identifier) @local)]
[(pattern_list (identifier) @local) (tuple_pattern (identifier) @local) (list_pattern (identifier) @local)]
[(assignment left: (identifier) @local) (named_expression name: (identifier) @local)]
[(for_statement left: (identifier) @local) (for_in_clause left: (identifier) @local)]
(as_pattern_target [(identifier) @local (tuple (identifier) @local)])
(case_pattern (dotted_name . (identifier) @local .))
(global_statement (identifier) @global)

; Imports
(import_statement name: [(dotted_name) @module @alias (aliased_import name: (_) @module alias: (_) @alias)])
(import_from_statement module_name: (_) @module
  name: [(dotted_name) @imported (aliased_import name: (_) @imported alias: (_) @alias)])
(import_from_statement module_name: (_) @module (wildcard_import) @everything)

; Tokens
[(comment) (line_continuation) ";"] @layout
((expression_statement . (string (string_start) @_quote) .) @layout (#not-match? @_quote "[fFtT]"))
((expression_statement . (concatenated_string) @_text .) @layout (#not-match? @_text "(?i)(^|\\s)r?fr?[\"']"))
[(parenthesized_expression ["(" ")"] @layout) (parenthesized_list_splat ["(" ")"] @layout)]
(tuple "(" @layout (_) ")" @layout)
[(tuple) (expression_list) (pattern_list) (tuple_pattern) (subscript)] @tuple
(import_from_statement ["(" ")"] @layout)
(with_clause ["(" ")"] @layout)
(tuple_pattern "(" @layout (_) ")" @layout)
(class_definition superclasses: ((argument_list) @layout (#match? @layout "^\\(\\s*\\)$")))
[(module) (block)] @aligned
[(string) (concatenated_string)] @python_string
(format_specifier) @verbatim
[(integer) (float)] @number
; An annotation has other nodes once it is in parentheses.
(generic_type (type_parameter) @inline)
[(union_type) (binary_operator operator: "|")] @chain
