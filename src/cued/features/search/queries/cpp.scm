[(parameter_declaration type: (_) @type declarator: (_) @variable) (declaration type: (_) @type declarator: (_) @variable)]
(field_declaration type: (_) @type declarator: (_) @field)
(type_parameter_declaration (type_identifier) @generic)
(for_range_loop type: (_) @type declarator: (_) @variable right: (_) @among)
(declaration declarator: (init_declarator declarator: (_) @variable value: (_) @value))

(new_expression type: (_) @type) @made
((call_expression function: (qualified_identifier name: (template_function
  name: (_) @_name arguments: (template_argument_list . (_) @type)))) @made (#any-of? @_name "make_unique" "make_shared"))
(field_expression field: (_) @stored)
