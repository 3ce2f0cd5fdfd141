(parameter pattern: (identifier) @variable type: (_) @type)
(let_declaration pattern: (identifier) @variable [type: (_) @type value: (_) @value])
(field_declaration name: (_) @field type: (_) @type)
(function_item name: (_) @function return_type: (_) @type)
(type_parameter name: (_) @generic)

(struct_expression name: (_) @type) @made
(call_expression function: (_) @callee) @call
[(parenthesized_expression (_) @value) (reference_expression value: (_) @value)] @same
[(try_expression (_) @value) (await_expression (_) @value)] @unwrapped
((call_expression function: (field_expression value: (_) @value field: (_) @_name)) @item (#any-of? @_name "unwrap" "expect"))
((call_expression function: (field_expression value: (_) @value field: (_) @_name)) @same
  (#any-of? @_name "iter" "iter_mut" "into_iter"))
(for_expression pattern: (identifier) @variable value: (_) @among)
(field_expression field: (_) @stored)
