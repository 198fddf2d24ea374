// The OpenAPI page. With no validator, nothing is fetched from the internet.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#api", validatorUrl: null });
