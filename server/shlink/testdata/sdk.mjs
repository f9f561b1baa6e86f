// Drives a new server, which has the second domain b.example, with Shlink's own client.
import { deepEqual, equal, match, notEqual, rejects } from 'node:assert/strict';
import { ShlinkApiClient } from '@shlinkio/shlink-js-sdk';
import { ErrorType } from '@shlinkio/shlink-js-sdk/api-contract';
import { FetchHttpClient } from '@shlinkio/shlink-js-sdk/fetch';

const { BASE_URL: baseUrl, API_KEY, BROWSER_AGENT } = process.env;
const client = (apiKey) => new ShlinkApiClient(new FetchHttpClient(), { baseUrl, apiKey });
const api = client(API_KEY);
const codes = async (query) => (await api.listShortUrls(query)).data.map((link) => link.shortCode);

equal((await client('').health()).status, 'pass');
await rejects(client('').listTags(), { status: 401, type: ErrorType.INVALID_AUTHORIZATION });
await rejects(client('wrong').listTags(), { status: 401, type: ErrorType.INVALID_API_KEY });

const meta = { validSince: '2020-01-01T00:00:00+00:00', validUntil: '2999-01-01T00:00:00+00:00', maxVisits: 9 };
const docs = { shortCode: 'docs/v1' };
const longUrl = 'https://example.com/manual?a=1';
const { dateCreated, ...created } = await api.createShortUrl({ longUrl, customSlug: 'docs/v1', title: 'Manual', tags: ['work', 'a b'], ...meta });
match(dateCreated, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$/);
deepEqual(created, {
  ...docs, shortUrl: `${baseUrl}/docs/v1`, longUrl, title: 'Manual', tags: ['work', 'a b'], meta, domain: null,
  crawlable: false, forwardQuery: true, hasRedirectRules: false, visitsSummary: { total: 0, nonBots: 0, bots: 0 }, visitsCount: 0,
});
await rejects(api.createShortUrl({ longUrl, customSlug: 'docs/v1' }), { status: 400, type: ErrorType.INVALID_SLUG, customSlug: 'docs/v1' });
await rejects(api.createShortUrl({ longUrl: 'javascript:1' }), { type: ErrorType.INVALID_ARGUMENT, invalidElements: ['longUrl'] });

const page = { longUrl: 'https://example.com/page' };
const first = await api.createShortUrl(page);
const second = await api.createShortUrl(page);
notEqual(second.shortCode, first.shortCode);
deepEqual(await api.createShortUrl({ ...page, findIfExists: true }), second);
const other = await api.createShortUrl({ ...page, customSlug: 'other', domain: 'b.example', tags: ['home'] });
equal(other.domain, 'b.example');
deepEqual(await api.getShortUrl(other), other);
await rejects(api.getShortUrl({ shortCode: 'other' }), { status: 404, type: ErrorType.INVALID_SHORTCODE, shortCode: 'other' });

const visit = (url, agent) => fetch(url, { redirect: 'manual', headers: { 'User-Agent': agent } });
equal((await visit(`${created.shortUrl}?b=2`, BROWSER_AGENT)).headers.get('Location'), `${longUrl}&b=2`);
await visit(first.shortUrl, 'Googlebot/2.1');
deepEqual((await api.getShortUrl(docs)).visitsSummary, { total: 1, nonBots: 1, bots: 0 });
deepEqual((await api.getVisitsOverview()).nonOrphanVisits, { total: 2, nonBots: 1, bots: 1 });

const { data, pagination } = await api.listShortUrls({ page: '2', itemsPerPage: 3 });
deepEqual(data.map((link) => link.shortCode), ['docs/v1']);
deepEqual(pagination, { currentPage: 2, pagesCount: 2, itemsPerPage: 3, itemsInCurrentPage: 1, totalItems: 4 });
deepEqual(await codes({ tags: ['home', 'work'], orderBy: { field: 'shortCode', dir: 'ASC' } }), ['docs/v1', 'other']);
deepEqual(await codes({ searchTerm: 'MANUAL', excludeMaxVisitsReached: true, excludePastValidUntil: true }), ['docs/v1']);
deepEqual(await codes({ domain: 'b.example' }), ['other']);

const edited = await api.updateShortUrl(docs, { longUrl: page.longUrl, title: null, maxVisits: null, forwardQuery: false, crawlable: false });
deepEqual([edited.longUrl, edited.title, edited.meta, edited.tags, edited.forwardQuery],
  [page.longUrl, null, { ...meta, maxVisits: null }, ['work', 'a b'], false]);

await api.editTag({ oldName: 'work', newName: 'job' });
await rejects(api.editTag({ oldName: 'job', newName: 'home' }), { status: 409, type: ErrorType.TAG_CONFLICT });
await rejects(api.editTag({ oldName: 'work', newName: 'play' }), { status: 404, type: ErrorType.TAG_NOT_FOUND, tag: 'work' });
await api.deleteTags(['a b', 'unused']);
deepEqual((await api.listTags()).data, ['home', 'job']);
deepEqual((await api.tagsStats()).data.map((tag) => [tag.tag, tag.shortUrlsCount, tag.visitsSummary.total]), [['home', 1, 0], ['job', 1, 1]]);
deepEqual((await api.listDomains()).data.map((d) => [d.domain, d.isDefault]), [[new URL(baseUrl).host, true], ['b.example', false]]);
// The web client checks each domain's health at the address that the list gives it.
equal((await api.health({ domain: (await api.listDomains()).data[0].domain })).status, 'pass');

const redirectRules = [{ longUrl: 'https://example.com/ios', priority: 1, conditions: [{ type: 'device', matchKey: null, matchValue: 'ios' }] }];
deepEqual(await api.getShortUrlRedirectRules(docs), { defaultLongUrl: page.longUrl, redirectRules: [] });
deepEqual(await api.setShortUrlRedirectRules(docs, { redirectRules }), { defaultLongUrl: page.longUrl, redirectRules });
deepEqual((await api.getShortUrlRedirectRules(docs)).redirectRules, redirectRules);
equal((await api.getShortUrl(docs)).hasRedirectRules, true);

for (const call of [
  () => api.getShortUrlVisits(docs), () => api.deleteShortUrlVisits(docs), () => api.getTagVisits('job'),
  () => api.getDomainVisits('DEFAULT'), () => api.getOrphanVisits(), () => api.getNonOrphanVisits(), () => api.deleteOrphanVisits(),
  () => api.editDomainRedirects({ domain: 'b.example' }),
]) {
  await rejects(call, { status: 501, type: 'https://shlink.io/api/error/not-supported' });
}
await rejects(api.mercureInfo(), { status: 501, type: ErrorType.MERCURE_NOT_CONFIGURED });

await api.deleteShortUrl(docs);
for (const call of [() => api.getShortUrl(docs), () => api.updateShortUrl(docs, { title: 'x' }), () => api.deleteShortUrl(docs)]) {
  await rejects(call, { status: 404, type: ErrorType.INVALID_SHORTCODE });
}
console.log('done');
