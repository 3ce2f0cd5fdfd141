(variable_declarator name: (identifier) @variable [type: (_) @type value: (_) @value])
[(required_parameter pattern: (identifier) @variable type: (_) @type)
 (optional_parameter pattern: (identifier) @variable type: (_) @type)]
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field [type: (_) @type value: (_) @value])
(public_field_definition name: (_) @field [type: (_) @type value: (_) @value])
(interface_body (property_signature name: (_) @field type: (_) @type))
(type_alias_declaration value: (object_type (property_signature name: (_) @field type: (_) @type)))
[(function_declaration name: (_) @function return_type: (_) @type)
 (method_definition name: (_) @function return_type: (_) @type)
 (method_signature name: (_) @function return_type: (_) @type)]
(type_parameter name: (_) @generic)

(as_expression . (_) (_) @type .) @made
(non_null_expression (_) @value) @same
(method_definition "get" name: (_) @field return_type: (_) @type)
(variable_declarator name: (identifier) @function value: (arrow_function return_type: (_) @type))
(required_parameter pattern: (identifier) @variable value: (_) @value)
(type_parameter name: (_) @generic constraint: (constraint (_) @bound))
((call_expression
  function: (member_expression object: (_) @among property: (_) @_name)
  arguments: (arguments . (arrow_function parameters: (formal_parameters . (required_parameter pattern: (identifier) @variable)))))
  (#any-of? @_name "forEach" "map" "flatMap" "filter" "find" "findIndex" "some" "every"))
