// An independent OAuth and OpenID Connect server. Arguments: the folder of its packages, and extra clients as JSON.
// It prints its address. /rig/grants lists what its token endpoint has granted or refused.
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const [folder, clients] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(createRequire(`${folder}/`).resolve('oidc-provider')));

const server = createServer();
await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
const issuer = `http://127.0.0.1:${server.address().port}`;
const grants = [];

const provider = new Provider(issuer, {
  clients: JSON.parse(clients),
  features: {
    deviceFlow: { enabled: true },
    registration: { enabled: true },
    revocation: { enabled: true },
    introspection: { enabled: true, allowedPolicy: () => true },
    resourceIndicators: {
      getResourceServerInfo: (_, audience) => ({ scope: 'memory', audience, accessTokenFormat: 'opaque' }),
    },
  },
  claims: { email: ['email', 'email_verified'] },
  issueRefreshToken: (_, client) => client.grantTypeAllowed('refresh_token'),
  expiresWithSession: () => false,
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({
      sub,
      email: sub.includes('@') ? sub : `${sub}@example.com`,
      email_verified: !sub.startsWith('unverified'),
    }),
  }),
});
provider.on('grant.success', (context) => grants.push(context.oidc.params.grant_type));
provider.on('grant.error', (_, error) => grants.push(error.error));

const handle = provider.callback();
server.on('request', (request, response) =>
  request.url === '/rig/grants' ? response.end(JSON.stringify(grants)) : handle(request, response),
);
console.log(`issuer ${issuer}`);
