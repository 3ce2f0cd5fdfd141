(parameter pattern: (identifier) @variable type: (_) @type)
(let_declaration pattern: (identifier) @variable [type: (_) @type value: (_) @value])
(field_declaration name: (_) @field type: (_) @type)
(function_item name: (_) @function return_type: (_) @type)
(type_parameter name: (_) @generic)

(struct_expression name: (_) @type) @made
(call_expression function: (_) @callee) @call
[(parenthesized_expression (_) @value) (reference_expression value: (_) @value)] @same
