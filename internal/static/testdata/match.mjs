// Reads a _redirects file with Netlify's parser, and prints what Netlify's matcher
// answers to each of the paths on standard input. Both input and output are JSON.
import {readFileSync} from 'node:fs';
import {parseAllRedirects} from '@netlify/redirect-parser';
import redirector from 'netlify-redirector';

const {redirects, errors} = await parseAllRedirects({redirectsFiles: [process.argv[2]], minimal: false});
if (errors.length > 0) throw errors[0];
const matcher = await redirector.parseJSON(JSON.stringify(redirects.map(rule => ({...rule, origin: rule.from}))), {});

const answers = {};
for (const path of JSON.parse(readFileSync(0, 'utf8'))) {
  const match = matcher.match({scheme: 'https', host: 's.example', path, query: '', getHeader: () => '', getCookie: () => ''});
  answers[path] = match && match.status !== 404 ? {Status: match.status, Location: match.to} : {Status: 404};
}
console.log(JSON.stringify(answers));
