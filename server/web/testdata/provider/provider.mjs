// Runs oidc-provider on loopback. Its own sign-in form takes any password. The accounts
// are read from a file at each use, so that a test can change them.
import { readFileSync } from "node:fs";
import Provider from "oidc-provider";

const [issuer, redirectURI, secret, accountsFile] = process.argv.slice(2);

const provider = new Provider(issuer, {
  clients: [{ client_id: "shorten", client_secret: secret, redirect_uris: [redirectURI] }],
  pkce: { required: () => true },
  // As with Authelia, these come from the userinfo endpoint, and not in the ID token.
  claims: { email: ["email", "email_verified"], profile: ["preferred_username"], groups: ["groups"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...JSON.parse(readFileSync(accountsFile))[sub] }) }),
  async loadExistingGrant({ oidc }) {
    const grant = new oidc.provider.Grant({ clientId: oidc.client.clientId, accountId: oidc.session.accountId });
    grant.addOIDCScope(oidc.params.scope);
    await grant.save();
    return grant;
  },
});
provider.listen(new URL(issuer).port, "127.0.0.1");
