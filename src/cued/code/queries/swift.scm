; Definitions
[(class_declaration name: (type_identifier) @name) (protocol_declaration name: (_) @name)] @class
(class_declaration "extension" name: (user_type) @name) @scope
[(typealias_declaration . (type_identifier) @name) (typealias_declaration (modifiers) (type_identifier) @name)] @type
[(function_declaration name: (simple_identifier) @name) (protocol_function_declaration name: (simple_identifier) @name)] @function
(function_declaration name: [(custom_operator) "==" "!=" "<" ">" "<=" ">=" "+" "-" "*" "/" "%" "+=" "-=" "|" "&"] @name) @function
(init_declaration "init" @name) @constructor
[(deinit_declaration "deinit" @name) (subscript_declaration "subscript" @name)] @method
(property_declaration name: (pattern bound_identifier: (_) @name) computed_value: (_)) @function @declared
[(property_declaration name: (pattern bound_identifier: (_) @name)) (protocol_property_declaration name: (pattern bound_identifier: (_) @name))] @constant
(enum_entry name: (simple_identifier) @name) @constant
[(lambda_literal) (willset_didset_block)] @closure

; Names
(simple_identifier) @identifier
(call_expression . (_) @callee)
; The grammar reads `a + f(x)` as a call of `a + f`.
(call_expression . [(additive_expression rhs: (_) @callee) (multiplicative_expression rhs: (_) @callee)])
(navigation_expression target: (_) @receiver suffix: (navigation_suffix suffix: (simple_identifier) @member))
[(import_declaration) (user_type) (value_argument_label)] @ignore
(parameter external_name: (_) @ignore)
[(parameter name: (simple_identifier) @local) (lambda_parameter name: (simple_identifier) @local)]
[(pattern bound_identifier: (_) @local) (if_statement bound_identifier: (_) @local) (guard_statement bound_identifier: (_) @local)]

; Tokens
[(comment) (multiline_comment) ";"] @layout
[(source_file) (statements)] @block
(tuple_expression) @bare
(import_declaration) @unordered
[(line_string_literal) (raw_string_literal)] @template
(multi_line_string_literal) @text_block
[(integer_literal) (real_literal)] @number
