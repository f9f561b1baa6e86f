openapi: 3.0.3
info:
  title: shorten
  version: "1"
  description: |
    The API of a shorten server. Every route needs a key, except that a public or
    local-only server lets anyone create links.
    An admin may do everything. The role edit sees and changes all links, member sees
    all and changes its own, create sees and changes its own, read sees all, and backup
    takes backups. Unknown fields and parameters are refused.
  license: {name: MIT}
servers:
  - url: ../..
security:
  - bearer: []
  - header: []
paths:
  /:
    post:
      operationId: shorten
      summary: Create a link and answer with its short URL
      description: 201 for a new link, 200 for a reused one.
      security: [{bearer: []}, {header: []}, {}]
      parameters:
        - {$ref: "#/components/parameters/domain"}
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "201": {$ref: "#/components/responses/Line"}
        "200": {$ref: "#/components/responses/Line"}
        default: {$ref: "#/components/responses/Line"}
  /api/short:
    post:
      operationId: short
      summary: Create a link and answer with its short URL
      description: 201 for a new link, 200 for a reused one.
      security: [{bearer: []}, {header: []}, {}]
      parameters:
        - {$ref: "#/components/parameters/domain"}
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "201": {$ref: "#/components/responses/Line"}
        "200": {$ref: "#/components/responses/Line"}
        default: {$ref: "#/components/responses/Line"}
  /newurl:
    post:
      operationId: newURL
      summary: Create a link and answer with it
      description: 201 for a new link, 200 for a reused one.
      security: [{bearer: []}, {header: []}, {}]
      parameters:
        - {$ref: "#/components/parameters/domain"}
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "201": {$ref: "#/components/responses/Link"}
        "200": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/links:
    post:
      operationId: createLink
      summary: Create a link and answer with it
      description: 201 for a new link, 200 for a reused one.
      security: [{bearer: []}, {header: []}, {}]
      parameters:
        - {$ref: "#/components/parameters/domain"}
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "201": {$ref: "#/components/responses/Link"}
        "200": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listLinks
      summary: List links
      parameters:
        - {name: q, in: query, schema: {type: string}, description: "Words in any order and case, in a code, URL, title or tag; a short URL finds its link first"}
        - {name: tag, in: query, schema: {type: array, items: {type: string}}, description: "Only the links that have all of these tags"}
        - {name: check, in: query, description: The result of the last check, schema: {$ref: "#/components/schemas/CheckState"}}
        - {name: state, in: query, schema: {type: string, enum: [active, scheduled, expired, used_up, deleted, all]}, description: "If left out, all links but the deleted ones"}
        - {name: owner, in: query, schema: {type: string}, description: "A user's name, admins, anonymous, or key:NAME"}
        - {name: sort, in: query, schema: {type: string, default: newest, pattern: "^(oldest|-?(newest|created|clicks|code|title|url))$"}, description: "A minus in front reverses the order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
        - {name: all, in: query, schema: {type: boolean}, description: "Send this page and all that follow, one on each line. The last has an empty next."}
      responses:
        "200":
          description: A page, or with all=true every page
          content:
            application/json: {schema: {$ref: "#/components/schemas/LinkPage"}}
            application/jsonl: {schema: {$ref: "#/components/schemas/LinkPage"}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/batch:
    post:
      operationId: createLinks
      summary: Create up to 1,000 links; each succeeds or fails alone
      security: [{bearer: []}, {header: []}, {}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}}
      responses:
        "200": {description: One outcome for each link in the order of the request, content: {application/json: {schema: {$ref: "#/components/schemas/Outcomes"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/links/{code}:
    get:
      operationId: getLink
      summary: Read a link
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
      responses:
        "200": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putLink
      summary: Make the link with this code, or change the given fields of the one that has it
      description: The url is needed. A field that is left out stays as it is.
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
        - {$ref: "#/components/parameters/ifMatch"}
        - {name: If-None-Match, in: header, schema: {type: string, enum: ["*"]}, description: "Only make a link. If there is one, the answer is 412."}
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Link"}
        "201": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: editLink
      summary: Change the given fields; null clears one
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
        - {$ref: "#/components/parameters/ifMatch"}
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteLink
      summary: Delete a link
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
        - {$ref: "#/components/parameters/ifMatch"}
        - {name: purge, in: query, schema: {type: boolean}, description: "Also erase its destination and history"}
      responses:
        "200": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/links/{code}/history:
    get:
      operationId: getHistory
      summary: List a link's changes
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
      responses:
        "200": {description: Newest first, content: {application/json: {schema: {$ref: "#/components/schemas/Changes"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/links/{code}/undo:
    post:
      operationId: undo
      summary: Take back the last change; repeat to go further back
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
        - {$ref: "#/components/parameters/ifMatch"}
      responses:
        "200": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/links/{code}/share:
    get:
      operationId: getShare
      summary: Get the secret address that shows a link's clicks
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
      responses:
        "200": {description: The address, content: {application/json: {schema: {$ref: "#/components/schemas/SharedAddress"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: share
      summary: Make a secret address that shows a link's clicks, or get the existing one
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
      responses:
        "200": {description: The address, content: {application/json: {schema: {$ref: "#/components/schemas/SharedAddress"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: unshare
      summary: Revoke the secret address of a link's clicks for good
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
      responses:
        "204": {description: Revoked}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/links/{code}/stats:
    get:
      operationId: getLinkStats
      summary: Count a link's clicks
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
        - {$ref: "#/components/parameters/from"}
        - {$ref: "#/components/parameters/to"}
        - {$ref: "#/components/parameters/tz"}
        - {$ref: "#/components/parameters/interval"}
        - {$ref: "#/components/parameters/via"}
        - {$ref: "#/components/parameters/source"}
        - {$ref: "#/components/parameters/destination"}
        - {$ref: "#/components/parameters/referrer"}
        - {$ref: "#/components/parameters/country"}
        - {$ref: "#/components/parameters/browser"}
        - {$ref: "#/components/parameters/system"}
        - {$ref: "#/components/parameters/device"}
        - {$ref: "#/components/parameters/statsFormat"}
      responses:
        "200": {description: The clicks, content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}, text/csv: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/links/{code}/qr.png:
    get:
      operationId: getQRPNG
      summary: Draw the QR code of a code or alias
      parameters:
        - {$ref: "#/components/parameters/size"}
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
      responses:
        "200": {description: An image, content: {image/png: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/links/{code}/qr.svg:
    get:
      operationId: getQRSVG
      summary: Draw the QR code of a code or alias
      parameters:
        - {$ref: "#/components/parameters/size"}
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/domain"}
      responses:
        "200": {description: An image, content: {image/svg+xml: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/stats:
    get:
      operationId: getStats
      summary: Count the clicks of all links that the key may see
      parameters:
        - {name: tag, in: query, schema: {type: string}, description: "Only the links with this tag"}
        - {name: domain, in: query, schema: {type: string}, description: "Only the links of this domain"}
        - {$ref: "#/components/parameters/from"}
        - {$ref: "#/components/parameters/to"}
        - {$ref: "#/components/parameters/tz"}
        - {$ref: "#/components/parameters/interval"}
        - {$ref: "#/components/parameters/via"}
        - {$ref: "#/components/parameters/source"}
        - {$ref: "#/components/parameters/destination"}
        - {$ref: "#/components/parameters/referrer"}
        - {$ref: "#/components/parameters/country"}
        - {$ref: "#/components/parameters/browser"}
        - {$ref: "#/components/parameters/system"}
        - {$ref: "#/components/parameters/device"}
        - {$ref: "#/components/parameters/statsFormat"}
      responses:
        "200": {description: The clicks, content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}, text/csv: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/checks:
    post:
      operationId: checkLinks
      summary: Request destinations now, and store the results
      description: With no body, it checks every link that the key may change. The URL of a link with a password or a click limit is never requested.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                q: {type: string, description: A short URL selects its link alone}
                tag: {oneOf: [{type: string}, {type: array, items: {type: string}}]}
                check: {$ref: "#/components/schemas/CheckState"}
                fetch_allow: {type: array, items: {type: string}, description: "Private ranges, such as 10.0.0.0/8. Only a command on the server's machine may send them."}
      responses:
        "200":
          description: What was found. If Accept is application/x-ndjson, a report comes every few seconds, and the last is done.
          content: {application/json: {schema: {$ref: "#/components/schemas/CheckReport"}}, application/x-ndjson: {}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/checks/moves:
    post:
      operationId: followMoves
      summary: Point the links whose last result is moved at their new addresses, as one bulk change
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                q: {type: string}
                tag: {oneOf: [{type: string}, {type: array, items: {type: string}}]}
                dry_run: {type: boolean}
      responses:
        "200": {$ref: "#/components/responses/BulkReport"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/bulk:
    post:
      operationId: changeLinks
      summary: Make one change to many links
      description: A link that fails is reported, and the rest go on. After an interruption the same request finishes the change, under the same id.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/BulkRequest"}}}}
      responses:
        "200": {$ref: "#/components/responses/BulkReport"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/bulk/{id}:
    get:
      operationId: getBulk
      summary: Read a bulk change, with a page of its links
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
      responses:
        "200": {description: The bulk change, content: {application/json: {schema: {$ref: "#/components/schemas/BulkPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/bulk/{id}/undo:
    post:
      operationId: undoBulk
      summary: Take back a bulk change, which is itself a bulk change
      description: Links that have been changed since stay as they are, and are reported as failed.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                dry_run: {type: boolean, description: "Report each link before and after, and change nothing"}
      responses:
        "200": {$ref: "#/components/responses/BulkReport"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/codes:
    get:
      operationId: listCodes
      summary: Complete a code or an alias
      description: >-
        If at most 100 links hold the prefix anywhere in their text, the list is complete. Otherwise it has the codes and
        aliases of the newest 100 of those links, and of the first and the last 100 by code.
      parameters:
        - {name: prefix, in: query, description: "What the codes start with, in the same case", schema: {type: string}}
        - {name: state, in: query, description: As in the list of links, schema: {type: string}}
        - {$ref: "#/components/parameters/domain"}
      responses:
        "200": {description: By code, content: {application/json: {schema: {$ref: "#/components/schemas/Codes"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/domains:
    get:
      operationId: listDomains
      summary: List the hosts that the server answers for
      responses:
        "200": {description: The default one comes first, content: {application/json: {schema: {$ref: "#/components/schemas/Domains"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/tags:
    get:
      operationId: listTags
      summary: List the tags
      responses:
        "200": {description: By name, content: {application/json: {schema: {$ref: "#/components/schemas/Tags"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/tags/{name}:
    patch:
      operationId: renameTag
      summary: Rename a tag on every link
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Name"}}}}
      responses:
        "200": {description: The links changed, content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteTag
      summary: Remove a tag from every link
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: The links changed, content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/keys:
    get:
      operationId: listKeys
      summary: List a user's own keys, or for an admin all
      parameters:
        - {$ref: "#/components/parameters/keyUser"}
      responses:
        "200": {description: Oldest first, content: {application/json: {schema: {$ref: "#/components/schemas/Keys"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: addKey
      summary: Make a key (admin, or a user for themselves)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewKey"}}}}
      responses:
        "201": {description: With its secret, content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/keys/{name}:
    delete:
      operationId: revokeKey
      summary: Revoke a key (admin, or its user)
      parameters:
        - {$ref: "#/components/parameters/keyUser"}
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: Revoked}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/keys/{name}/rotate:
    post:
      operationId: rotateKey
      summary: Give a key a new secret, and end the sign-ins made with the old one (admin, or its user)
      parameters:
        - {$ref: "#/components/parameters/keyUser"}
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: With its new secret, content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/users:
    get:
      operationId: listUsers
      summary: List the users (admin)
      parameters:
        - {name: q, in: query, schema: {type: string}, description: The start of their names}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
      responses:
        "200": {description: By name, content: {application/json: {schema: {$ref: "#/components/schemas/UserPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: addUser
      summary: Add a user (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/UserFields"}}}}
      responses:
        "201": {description: The user, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/users/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      operationId: getUser
      summary: Show a user (admin)
      responses:
        "200": {description: The user, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: editUser
      summary: Change a user (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/UserFields"}}}}
      responses:
        "200": {description: The user, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removeUser
      summary: Remove a user with their keys and sessions, and pass on their links (admin)
      parameters:
        - {name: to, in: query, schema: {type: string}, description: The user who gets the links; the admins if left out}
      responses:
        "200": {description: Removed, content: {application/json: {schema: {$ref: "#/components/schemas/Removal"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/users/{name}/login:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    post:
      operationId: invite
      summary: Make a one-time sign-in link for a user (admin)
      responses:
        "200": {description: The link, content: {application/json: {schema: {$ref: "#/components/schemas/Login"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: signOutUser
      summary: End a user's browser sessions and invitations (admin)
      responses:
        "204": {description: Ended}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/hooks:
    get:
      operationId: listHooks
      summary: List the webhooks, with their last deliveries (admin)
      responses:
        "200": {description: Oldest first, content: {application/json: {schema: {$ref: "#/components/schemas/Hooks"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: addHook
      summary: Make a webhook (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewHook"}}}}
      responses:
        "201": {description: With its secret, content: {application/json: {schema: {$ref: "#/components/schemas/Hook"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/hooks/{id}:
    delete:
      operationId: removeHook
      summary: Remove a webhook, and the events that it has not been sent yet (admin)
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/hooks/{id}/test:
    post:
      operationId: testHook
      summary: Send a webhook a test event now (admin)
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      responses:
        "200": {description: "The attempt, which has an error if it failed", content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/login:
    post:
      operationId: login
      summary: Make a one-time sign-in link with the caller's rights
      responses:
        "200": {description: The link, content: {application/json: {schema: {$ref: "#/components/schemas/Login"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: signOut
      summary: End the browser sessions of this key or its user, or for an admin all of them
      responses:
        "204": {description: Ended}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/audit:
    get:
      operationId: audit
      summary: List the changes of all links and keys (admin)
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
      responses:
        "200": {description: Newest first, content: {application/json: {schema: {$ref: "#/components/schemas/Changes"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/import:
    post:
      operationId: import
      summary: Import another shortener's export (admin)
      description: The report lists the first 1,000 problems. If Accept is application/x-ndjson, one comes for each step, with every problem.
      parameters:
        - {name: dry_run, in: query, schema: {type: boolean}}
        - {name: update, in: query, schema: {type: boolean}, description: "Give the links whose codes exist the fields that the file has, as one bulk change"}
        - {name: column, in: query, schema: {type: array, items: {type: string}}, description: "Header=field"}
        - {name: date_order, in: query, schema: {type: string, enum: [dmy, mdy]}}
        - {name: encoding, in: query, schema: {type: string}}
      requestBody: {required: true, content: {"*/*": {}}}
      responses:
        "200": {description: What became of the rows, content: {application/json: {schema: {$ref: "#/components/schemas/ImportReport"}}, application/x-ndjson: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/export:
    get:
      operationId: export
      summary: Export every link (jsonl for admins only)
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [jsonl, csv, nginx, caddy, netlify, html], default: jsonl}, description: "The last four are redirects that work with no shorten running"}
        - {name: clicks, in: query, schema: {type: boolean, default: true}, description: "With false, counts are 0 and the state is deleted or empty, so that the bytes change only with a link"}
        - {name: domain, in: query, schema: {type: string}, description: "The host that redirects are for; the default domain if left out"}
        - {name: report, in: query, schema: {type: boolean, default: false}, description: "In place of the redirects, a line for each code that they leave out or change"}
      responses:
        "200": {description: Oldest first, content: {application/jsonl: {}, text/csv: {}, text/plain: {}, application/zip: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/backup:
    get:
      operationId: backup
      summary: Download a copy of the data file (admin)
      responses:
        "200": {description: The copy, content: {application/octet-stream: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/verify:
    post:
      operationId: verify
      summary: Check the data file for damage (admin)
      responses:
        "200": {description: No damage was found, content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/openapi.yaml:
    get:
      operationId: openAPI
      summary: Get this file
      security: [{bearer: []}, {header: []}, {}]
      responses:
        "200": {description: This file, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    header: {type: apiKey, in: header, name: X-Api-Key}
  parameters:
    keyUser: {name: user, in: query, schema: {type: string}, description: The user whose key it is}
    code: {name: code, in: path, required: true, schema: {type: string}, description: "A code, an alias or a short URL, as one percent-encoded segment"}
    domain: {name: domain, in: query, schema: {type: string}, description: "The default domain if left out"}
    ifMatch: {name: If-Match, in: header, schema: {type: string}, description: "The ETag of an earlier answer. If the link has changed since, the answer is 412."}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}, description: "The most items on a page. A page also ends at about 4 MB."}
    cursor: {name: cursor, in: query, schema: {type: string}, description: "The field next or previous of an earlier page"}
    from: {name: from, in: query, schema: {type: string}, description: "A time in RFC 3339, a date, or how long ago, such as 7d; the beginning if left out"}
    to: {name: to, in: query, schema: {type: string}, description: "Written like from, but a date includes its whole day; now if left out"}
    via: {name: via, in: query, schema: {type: string}, description: "Only the clicks that are listed with this name under codes"}
    source: {name: source, in: query, schema: {type: string}, description: "Only the clicks that are listed with this name under sources"}
    destination: {name: destination, in: query, schema: {type: string}, description: "Only the clicks that are listed with this name under destinations"}
    referrer: {name: referrer, in: query, schema: {type: string}, description: "Only the clicks that are listed with this name under referrers; (none) is the empty name, here and in the other lists"}
    country: {name: country, in: query, schema: {type: string}, description: "Only the clicks that are listed with this name under countries"}
    browser: {name: browser, in: query, schema: {type: string}, description: "Only the clicks that are listed with this name under browsers"}
    system: {name: system, in: query, schema: {type: string}, description: "Only the clicks that are listed with this name under systems"}
    device: {name: device, in: query, schema: {type: string}, description: "Only the clicks that are listed with this name under devices"}
    statsFormat: {name: format, in: query, schema: {type: string, enum: [json, csv], default: json}}
    size: {name: size, in: query, schema: {type: integer, maximum: 4096}, description: "The image's side in pixels"}
    tz: {name: tz, in: query, schema: {type: string}, description: "An IANA name or an offset; UTC if left out"}
    interval: {name: interval, in: query, schema: {type: string, enum: [hour, day, month]}, description: "If left out, the one that suits the period"}
  requestBodies:
    Fields:
      required: true
      description: In a form, a list has commas between its items, and a url that holds a literal / or ? or colon is taken as typed.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Fields"}}
        application/x-www-form-urlencoded: {}
        multipart/form-data: {}
  responses:
    Link:
      description: The link
      headers: {ETag: {schema: {type: string}, description: "The link's version, for If-Match. Clicks do not change it."}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
    BulkReport:
      description: What became of the links. The lists hold the first 1,000. If Accept is application/x-ndjson, a report comes for each step, with every problem and, in a dry run, every link.
      content: {application/json: {schema: {$ref: "#/components/schemas/BulkReport"}}, application/x-ndjson: {}}
    Line: {description: The short URL or the error, content: {text/plain: {schema: {type: string}}}}
    Problem: {description: An error (RFC 9457), content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
  schemas:
    SharedAddress:
      type: object
      required: [url]
      properties:
        url: {type: string}
    Link:
      type: object
      additionalProperties: false
      required: [code, short_url, url, domain, aliases, title, tags, created_at, updated_at, created_by, starts_at, expires_at, max_clicks, has_password, redirect_status, forward_query, forward_path, rules, clicks, bot_clicks, state, split, template, card, fallback_url]
      properties:
        code: {type: string}
        short_url: {type: string}
        url: {type: string, description: Empty once purged}
        domain: {type: string}
        aliases: {type: array, items: {type: string}}
        title: {type: string}
        tags: {type: array, items: {type: string}}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        created_by: {type: string}
        owner: {type: string, description: "The user who owns it, if one does"}
        starts_at: {type: string, format: date-time, nullable: true}
        expires_at: {type: string, format: date-time, nullable: true}
        max_clicks: {type: integer, nullable: true, description: How many clicks the link allows in all}
        has_password: {type: boolean}
        redirect_status: {type: integer, nullable: true}
        forward_query: {type: boolean}
        forward_path: {type: boolean}
        rules: {type: array, items: {$ref: "#/components/schemas/Rule"}}
        clicks: {type: integer}
        bot_clicks: {type: integer}
        state: {type: string, enum: [active, scheduled, expired, used_up, deleted]}
        split: {type: array, items: {$ref: "#/components/schemas/Split"}}
        template: {type: boolean}
        card: {$ref: "#/components/schemas/Card"}
        fallback_url: {type: string}
        check: {$ref: "#/components/schemas/Check"}
        lost_codes: {type: array, items: {type: string}, description: "After an undo, the codes that could not return because other links use them"}
    Fields:
      type: object
      additionalProperties: false
      properties:
        url: {type: string, nullable: true, description: "Needed for a new link"}
        slug: {type: string, nullable: true, maxLength: 200, description: "In a patch, the old code stays as an alias"}
        aliases: {type: array, items: {type: string}, nullable: true, maxItems: 100}
        add_aliases: {type: array, items: {type: string}, nullable: true, description: "Adds these and keeps the others, even those that someone has just added"}
        remove_aliases: {type: array, items: {type: string}, nullable: true}
        domain: {type: string, nullable: true}
        title: {type: string, nullable: true, maxLength: 1000}
        tags: {type: array, items: {type: string}, nullable: true, maxItems: 50}
        add_tags: {type: array, items: {type: string}, nullable: true, description: "Adds these and keeps the others, even those that someone has just added"}
        remove_tags: {type: array, items: {type: string}, nullable: true}
        starts_at: {type: string, nullable: true, description: "A time in RFC 3339, a date (00:00 UTC), or how long from now, such as 7d"}
        expires_at: {type: string, nullable: true, description: "A time in RFC 3339, a date (00:00 UTC), or how long from now, such as 7d"}
        max_clicks: {type: integer, nullable: true, minimum: 1, description: "How many clicks the link allows in all. One person who clicks twice uses two."}
        password: {type: string, nullable: true, description: "At most 72 bytes"}
        redirect_status: {type: integer, nullable: true, description: "301, 302, 307 or 308"}
        forward_query: {type: boolean, nullable: true}
        forward_path: {type: boolean, nullable: true}
        rules: {type: array, items: {$ref: "#/components/schemas/Rule"}, nullable: true, maxItems: 50}
        split: {type: array, items: {$ref: "#/components/schemas/Split"}, nullable: true, maxItems: 10}
        template: {type: boolean, nullable: true, description: "The destinations hold {1} to {9} or {rest}, for the path after the code"}
        card: {$ref: "#/components/schemas/Card"}
        card_title: {type: string, nullable: true, description: "Unlike card, leaves the card's other parts as they are"}
        card_description: {type: string, nullable: true}
        card_image: {type: string, nullable: true}
        owner: {type: string, nullable: true, description: "A user's name, or admins. It needs the role edit or admin."}
        fallback_url: {type: string, nullable: true, description: "Where visitors go before the start, after the expiry, or once the link is used up"}
        reuse: {type: boolean, nullable: true, description: "false makes a new link even if the URL has one"}
    Rule:
      type: object
      additionalProperties: false
      description: At least one condition, and url or deny. The first rule that matches wins.
      properties:
        os: {type: array, items: {type: string, description: "android, chromeos, ios, linux, macos or windows"}}
        device: {type: array, items: {type: string, description: "console, desktop, mobile, tablet or tv"}}
        language: {type: array, items: {type: string}}
        country: {type: array, items: {type: string}}
        url: {type: string}
        deny: {type: boolean}
    Split:
      type: object
      additionalProperties: false
      description: Another destination for some of the visitors whom no rule matches. The rest go to the link's url.
      required: [url, percent]
      properties:
        url: {type: string}
        percent: {type: integer, minimum: 1, maximum: 100}
    Card:
      type: object
      nullable: true
      additionalProperties: false
      description: What chat apps and social sites show for the link.
      properties:
        title: {type: string, maxLength: 1000}
        description: {type: string, maxLength: 2000}
        image: {type: string, description: An http or https URL}
    LinkPage:
      type: object
      additionalProperties: false
      required: [links, next, previous]
      properties:
        links: {type: array, items: {$ref: "#/components/schemas/Link"}}
        next: {type: string, description: The cursor of the next page; empty on the last}
        previous: {type: string, description: The cursor of the page before; empty on the first}
    Batch:
      type: object
      additionalProperties: false
      required: [links]
      properties:
        links: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Fields"}}
    Outcomes:
      type: object
      additionalProperties: false
      required: [outcomes]
      properties:
        outcomes: {type: array, items: {$ref: "#/components/schemas/Outcome"}}
    Outcome:
      type: object
      additionalProperties: false
      required: [created]
      properties:
        link: {$ref: "#/components/schemas/Link"}
        created: {type: boolean}
        problem: {$ref: "#/components/schemas/Problem"}
    BulkRequest:
      type: object
      additionalProperties: false
      description: Exactly one of patch, replace, rename_tag, delete and restore, and either codes or filter. replace and rename_tag need neither.
      properties:
        patch: {$ref: "#/components/schemas/Fields"}
        replace: {$ref: "#/components/schemas/FromTo"}
        rename_tag: {$ref: "#/components/schemas/FromTo"}
        delete: {type: boolean}
        restore: {type: boolean}
        codes: {type: array, items: {type: string}, maxItems: 100000}
        domain: {type: string, description: The domain of the codes}
        filter: {$ref: "#/components/schemas/BulkFilter"}
        dry_run: {type: boolean}
    FromTo:
      type: object
      additionalProperties: false
      description: The old and the new start of destinations, or name of a tag. Without a new name, the tag is removed.
      required: [from]
      properties:
        from: {type: string}
        to: {type: string}
    CheckState: {type: string, enum: [unchecked, ok, moved, failing, dead, unknown]}
    Check:
      type: object
      additionalProperties: false
      description: What the checks of the link's url have found. It is no part of the link's version, history or export.
      required: [state]
      properties:
        state: {$ref: "#/components/schemas/CheckState"}
        status: {type: integer, description: "The HTTP status of the last answer, if there was one"}
        reason: {type: string, description: "Why it is failing, dead or unknown"}
        moved_to: {type: string}
        title: {type: string, description: The title of the destination page}
        checked_at: {type: string, format: date-time}
        failing_since: {type: string, format: date-time}
    CheckReport:
      type: object
      additionalProperties: false
      required: [checked, states, skipped, postponed, links, network_down, done]
      properties:
        checked: {type: integer}
        states: {type: object, additionalProperties: {type: integer}, description: The checked links by their results}
        skipped: {type: integer, description: "Links that a check never requests, such as those with a password or a click limit"}
        postponed: {type: integer, description: Links whose host has asked for a pause}
        links:
          type: array
          description: The first 1,000 that are not ok, worst first
          items:
            type: object
            additionalProperties: false
            properties: {code: {type: string}, short_url: {type: string}, url: {type: string}, check: {$ref: "#/components/schemas/Check"}}
        network_down: {type: boolean, description: "Nearly everything failed at once, so the run has ended and no link was marked as failing because of it"}
        done: {type: boolean}
        problem: {$ref: "#/components/schemas/Problem"}
    BulkFilter:
      type: object
      additionalProperties: false
      description: As the parameters of the list. The empty filter selects all links that are not deleted.
      properties:
        q: {type: string}
        tag: {oneOf: [{type: string}, {type: array, items: {type: string}}]}
        state: {type: string}
        check: {$ref: "#/components/schemas/CheckState"}
        owner: {type: string}
    BulkReport:
      type: object
      additionalProperties: false
      required: [id, dry_run, changed, unchanged, failed, links, problems, done]
      properties:
        id: {type: string, description: "Empty for a dry run, and if nothing was changed"}
        dry_run: {type: boolean}
        changed: {type: integer}
        unchanged: {type: integer, description: Links that needed no change}
        failed: {type: integer}
        skipped: {type: integer, description: "Links that a replace leaves alone, since they are deleted or have the new start"}
        skips: {type: array, description: The links that were skipped, items: {$ref: "#/components/schemas/BulkLink"}}
        purged: {type: integer, description: Links that an undo found erased}
        links: {type: array, description: The links that were changed, items: {$ref: "#/components/schemas/BulkLink"}}
        problems: {type: array, description: That failed, items: {$ref: "#/components/schemas/BulkLink"}}
        done: {type: boolean}
        error: {type: string, description: Why it ended early}
    BulkLink:
      type: object
      additionalProperties: false
      required: [code]
      properties:
        code: {type: string}
        short_url: {type: string}
        fields: {type: array, items: {$ref: "#/components/schemas/Difference"}}
        lost_codes: {type: array, items: {type: string}, description: "After a restore, the codes that could not return"}
        reason: {type: string, description: Why it failed or was skipped}
    BulkSummary:
      type: object
      required: [id, kind, changed, done]
      properties:
        id: {type: string}
        kind: {type: string, description: "Such as patch, replace, rename_tag, remove_tag, delete, restore, import or undo"}
        changed: {type: integer}
        undoes: {type: string}
        example: {$ref: "#/components/schemas/BulkLink"}
        done: {type: boolean, description: "false while it runs, and if it was interrupted"}
    BulkPage:
      allOf:
        - {$ref: "#/components/schemas/BulkSummary"}
        - type: object
          required: [at, by, links]
          properties:
            at: {type: string, format: date-time}
            by: {type: string}
            links: {type: array, items: {$ref: "#/components/schemas/BulkLink"}}
            next: {type: string}
    Changes:
      type: object
      additionalProperties: false
      required: [changes]
      properties:
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        next: {type: string}
    Change:
      type: object
      additionalProperties: false
      required: [at, by, action, fields]
      properties:
        at: {type: string, format: date-time}
        by: {type: string}
        action: {type: string, enum: [create, edit, renew, delete, purge, undo, bulk, add_key, rotate_key, revoke_key, add_passkey, remove_passkey, share, unshare, add_user, edit_user, remove_user, invite, add_hook, remove_hook]}
        code: {type: string}
        short_url: {type: string}
        key: {type: string}
        bulk: {$ref: "#/components/schemas/BulkSummary"}
        bulk_id: {type: string, description: "In a link's history, the bulk change that this is part of"}
        fields: {type: array, items: {$ref: "#/components/schemas/Difference"}}
    Difference:
      type: object
      additionalProperties: false
      required: [field, from, to]
      properties:
        field: {type: string}
        from: {type: string}
        to: {type: string}
    Stats:
      type: object
      additionalProperties: false
      required: [clicks, bot_clicks, previous_clicks, imported_clicks, from, to, interval, series, links, codes, sources, destinations, referrers, countries, browsers, systems, devices]
      properties:
        clicks: {type: integer}
        bot_clicks: {type: integer}
        previous_clicks: {type: integer, description: The clicks of the equally long period before}
        imported_clicks: {type: integer, description: "Clicks that came with an import. They have no dates, so no period counts them."}
        from: {type: string, format: date-time}
        to: {type: string, format: date-time}
        interval: {type: string, enum: [hour, day, month]}
        series: {type: array, items: {$ref: "#/components/schemas/Point"}}
        links: {type: array, items: {$ref: "#/components/schemas/Share"}}
        codes: {type: array, items: {$ref: "#/components/schemas/Share"}}
        sources: {type: array, items: {$ref: "#/components/schemas/Share"}}
        destinations: {type: array, items: {$ref: "#/components/schemas/Share"}}
        referrers: {type: array, items: {$ref: "#/components/schemas/Share"}}
        countries: {type: array, items: {$ref: "#/components/schemas/Share"}}
        browsers: {type: array, items: {$ref: "#/components/schemas/Share"}}
        systems: {type: array, items: {$ref: "#/components/schemas/Share"}}
        devices: {type: array, items: {$ref: "#/components/schemas/Share"}}
        cut_days: {type: array, items: {type: string, format: date}, description: "Days that an older version stored. The lists count all of their clicks, even those outside the period."}
        skipped_days: {type: array, items: {type: string, format: date}, description: "Days that an older version stored with too little detail for the filter. Their clicks are left out."}
    Point:
      type: object
      additionalProperties: false
      required: [start, clicks]
      properties:
        start: {type: string, format: date-time}
        clicks: {type: integer}
    Share:
      type: object
      additionalProperties: false
      required: [name, clicks]
      properties:
        name: {type: string, description: "Empty if unknown or direct; (other) sums up the rest of a long list"}
        clicks: {type: integer}
    Codes:
      type: object
      additionalProperties: false
      required: [codes]
      properties:
        codes:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [code, url]
            properties:
              code: {type: string}
              url: {type: string}
    Domains:
      type: object
      additionalProperties: false
      required: [domains]
      properties:
        domains: {type: array, items: {type: string}}
    Tags:
      type: object
      additionalProperties: false
      required: [tags]
      properties:
        tags: {type: array, items: {$ref: "#/components/schemas/Tag"}}
    Tag:
      type: object
      additionalProperties: false
      required: [name, links, clicks, bot_clicks]
      properties:
        name: {type: string}
        links: {type: integer}
        clicks: {type: integer}
        bot_clicks: {type: integer}
    Name:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
    Changed:
      type: object
      additionalProperties: false
      required: [links]
      properties:
        links: {type: integer}
        id: {type: string, description: The id of the bulk change}
    Keys:
      type: object
      additionalProperties: false
      required: [keys]
      properties:
        keys: {type: array, items: {$ref: "#/components/schemas/Key"}}
    Key:
      type: object
      additionalProperties: false
      required: [id, name, role, yourls, created_at, last_used_at]
      properties:
        id: {type: integer, description: Never used for another key}
        yourls: {type: boolean, description: Whether it can make YOURLS's timed signatures}
        name: {type: string}
        user: {type: string, description: "The user whose key it is, if any"}
        role: {type: string, enum: [admin, edit, member, create, read, backup, none], description: "The role that it has now, which is never more than its user's"}
        created_at: {type: string, format: date-time}
        last_used_at: {type: string, format: date-time, nullable: true}
        key: {type: string, description: Only when it is made or rotated}
    HookEvents:
      type: array
      description: Empty for all
      items:
        type: string
        enum: [link.created, link.changed, link.deleted, link.expired, link.used_up, link.dead, link.alive, link.clicks, bulk.changed, bulk.imported, backup.failed]
    NewHook:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string, maxLength: 2048}
        events: {$ref: "#/components/schemas/HookEvents"}
        format: {type: string, enum: [json, slack, discord, ntfy], description: By default what the URL suggests}
    Hook:
      type: object
      additionalProperties: false
      required: [id, origin, events, format, created_at, failing_since, dropped, deliveries]
      properties:
        id: {type: integer}
        origin: {type: string, description: The scheme and the host. The rest of the address is never shown}
        events: {$ref: "#/components/schemas/HookEvents"}
        format: {type: string, enum: [json, slack, discord, ntfy]}
        created_at: {type: string, format: date-time}
        failing_since: {type: string, format: date-time, nullable: true}
        dropped: {type: integer, description: Events that could not be delivered and will not be tried again}
        deliveries: {type: array, description: "The last 20, newest first", items: {$ref: "#/components/schemas/Delivery"}}
        secret: {type: string, description: Only when it is made}
    Hooks:
      type: object
      additionalProperties: false
      required: [hooks]
      properties:
        hooks: {type: array, items: {$ref: "#/components/schemas/Hook"}}
    Delivery:
      type: object
      additionalProperties: false
      required: [event_id, type, at, attempt]
      properties:
        event_id: {type: string}
        type: {type: string}
        at: {type: string, format: date-time}
        attempt: {type: integer}
        status: {type: integer, description: "The HTTP status of the answer, if there was one"}
        error: {type: string}
    NewKey:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        user: {type: string}
        role: {allOf: [{$ref: "#/components/schemas/Role"}], description: "If left out, create, or for a user's key whatever role the user has"}
        yourls: {type: boolean, description: "Keep the secret in the data, to check YOURLS's timed signatures. The role must be create."}
    Role: {type: string, enum: [admin, edit, member, create, read, backup]}
    User:
      type: object
      additionalProperties: false
      required: [id, name, role, email, single_sign_on, created_at]
      properties:
        id: {type: integer, description: Never used for another user}
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        email: {type: string}
        single_sign_on: {type: boolean, description: Whether an identity provider has signed them in}
        role_until: {type: string, format: date-time, description: "Set if the role comes from the provider's groups, and so cannot be changed here. Each single sign-on moves it."}
        lapsed: {type: boolean, description: "Set once role_until has passed, which shuts the user out until they sign on again"}
        created_at: {type: string, format: date-time}
    UserFields:
      type: object
      additionalProperties: false
      description: A new user needs a name, and is a member unless a role is given.
      properties:
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        email: {type: string}
    UserPage:
      type: object
      additionalProperties: false
      required: [users, next]
      properties:
        users: {type: array, items: {$ref: "#/components/schemas/User"}}
        next: {type: string}
    Removal:
      type: object
      additionalProperties: false
      required: [links, to]
      properties:
        links: {type: integer, description: How many links got a new owner}
        to: {type: string}
    Login:
      type: object
      additionalProperties: false
      required: [url, expires_at]
      properties:
        url: {type: string}
        expires_at: {type: string, format: date-time}
    Report:
      type: object
      additionalProperties: false
      required: [links, changes, bytes]
      properties:
        links: {type: integer}
        changes: {type: integer}
        bytes: {type: integer}
    ImportReport:
      type: object
      additionalProperties: false
      required: [format, dry_run, created, unchanged, failed, problems, warned, warnings, unused_columns, done]
      properties:
        program: {type: string, description: "The shortener that wrote the file, if that shows"}
        warned: {type: integer, description: The number of warnings}
        warnings: {type: array, description: "About rows that were imported with something changed or left out", items: {$ref: "#/components/schemas/RowProblem"}}
        unused_columns: {type: array, items: {$ref: "#/components/schemas/UnusedColumn"}}
        format: {type: string}
        dry_run: {type: boolean}
        created: {type: integer}
        updated: {type: integer}
        id: {type: string, description: The id of the bulk change that made the updates}
        links: {type: array, description: The links that were updated, items: {$ref: "#/components/schemas/BulkLink"}}
        unchanged: {type: integer}
        failed: {type: integer}
        problems: {type: array, items: {$ref: "#/components/schemas/RowProblem"}}
        done: {type: boolean}
        error: {type: string, description: Why it ended before the file did}
    RowProblem:
      type: object
      additionalProperties: false
      required: [line, reason]
      properties:
        line: {type: integer}
        code: {type: string}
        reason: {type: string}
        cause: {type: string, description: The message without its advice}
        advice: {type: array, items: {$ref: "#/components/schemas/Advice"}}
    UnusedColumn:
      type: object
      additionalProperties: false
      required: [name, rows]
      properties:
        name: {type: string}
        rows: {type: integer, description: How many rows had a value in it}
    Advice:
      type: object
      additionalProperties: false
      required: [goal, option, value]
      properties:
        goal: {type: string}
        option: {type: string}
        value: {type: string}
    Problem:
      type: object
      additionalProperties: false
      required: [title, status, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        field: {type: string}
        cause: {type: string, description: The message without its advice}
        advice: {type: array, items: {$ref: "#/components/schemas/Advice"}}
