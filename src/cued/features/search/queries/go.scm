[(parameter_declaration name: (_) @variable type: (_) @type) (var_spec name: (identifier) @variable type: (_) @type)]
(var_spec . name: (identifier) @variable !type value: (expression_list . (_) @value))
(short_var_declaration left: (expression_list . (identifier) @variable) right: (expression_list . (_) @value))
(type_spec type: (struct_type (field_declaration_list
  [(field_declaration name: (_) @field type: (_) @type) (field_declaration !name type: (_) @embedded)])))
(type_spec type: (interface_type (type_elem . (_) @embedded .)))
[(function_declaration name: (_) @function result: (_) @type) (method_declaration name: (_) @function result: (_) @type)]
(method_elem name: (_) @function result: (_) @type)
(type_parameter_declaration name: (_) @generic)

[(composite_literal type: (_) @type) (type_assertion_expression type: (_) @type)] @made
((call_expression function: (identifier) @_name arguments: (argument_list . (_) @type)) @made (#any-of? @_name "new" "make"))
(call_expression function: (_) @callee) @call
[(parenthesized_expression (_) @value) (unary_expression operator: ["&" "*"] operand: (_) @value)] @same
(index_expression operand: (_) @value) @item
(range_clause left: (expression_list . (_) . (identifier) @variable .) right: (_) @among)
