from django.urls import path

from annotation.accounts import api, pages

urlpatterns = [
    path("accounts/", pages.accounts, name="accounts"),
    path("accounts/tokens/", pages.tokens, name="tokens"),
    path("api/v1/tokens/", api.Tokens.as_view(), name="api_tokens"),
    path("api/v1/tokens/<slug:token_key>/", api.OneToken.as_view(), name="api_token"),
    path("api/v1/accounts/", api.Accounts.as_view()),
    path("api/v1/accounts/<int:pk>/", api.OneAccount.as_view(), name="api_account"),
]
