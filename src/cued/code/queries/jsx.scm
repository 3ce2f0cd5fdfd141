([(jsx_opening_element name: (_) @callee) (jsx_self_closing_element name: (_) @callee)] (#match? @callee "^[A-Z]"))
([(jsx_opening_element name: (_) @ignore) (jsx_self_closing_element name: (_) @ignore)] (#match? @ignore "^[a-z][^.]*$"))
(jsx_closing_element) @ignore
(jsx_element) @jsx
((jsx_expression (comment)) @layout (#match? @layout "^\\{\\s*/\\*([^*]|\\*[^/])*\\*/\\s*\\}$"))
