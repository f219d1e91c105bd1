// Leads a bookmark, or a link that Beam printed, back to the private path of the browser's sign-in (see cookie.go).
// Storage, unlike a cookie, is kept apart by port.
{
  const signedInAt = document.currentScript?.dataset.path;
  const remembered = localStorage.getItem("beam_path");
  if (signedInAt) localStorage.setItem("beam_path", signedInAt);
  else if (remembered) location.replace(remembered + location.pathname + location.search);
}
