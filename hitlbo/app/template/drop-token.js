// A cookie has taken the token's place, and the address may be seen over a shoulder, bookmarked or shared.
{
  const address = new URL(location);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
