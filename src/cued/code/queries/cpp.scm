; Definitions
(class_specifier name: (_) @name body: (_)) @class
([(function_definition !type declarator: (function_declarator declarator: (_) @name))
  (declaration !type declarator: (function_declarator declarator: (_) @name))] @constructor
  (#not-match? @name "~|operator|^[A-Z_]{4,}$"))
((field_declaration declarator: [(function_declarator) (pointer_declarator) (reference_declarator)] @name) @method
  (#match? @name "^[^(\\[]*(\\w\\s*\\(\\s*[^*\\s]|operator)"))
(declaration declarator: (reference_declarator (function_declarator)) @name) @function @declared
(field_declaration (storage_class_specifier) declarator: (_) @name) @constant @flat
((enum_specifier name: (_) @name body: (_)) @type (#match? @type "^enum\\s+(class|struct)\\b"))
[(alias_declaration name: (_) @name) (concept_definition name: (_) @name)] @type
[(reference_declarator (_) @inner) (template_function name: (_) @inner) (template_method name: (_) @inner)]
(template_type name: (_) @inner)
[(lambda_expression) (friend_declaration (declaration))] @closure
(template_declaration) @wrapper

; Names
(new_expression type: (_) @callee)
(qualified_identifier scope: (_) @receiver name: (_) @member)
[(optional_parameter_declaration declarator: (_) @local) (for_range_loop declarator: (_) @local)]
(structured_binding_declarator (identifier) @local)
(using_declaration) @ignore

; Tokens
(raw_string_literal) @verbatim
