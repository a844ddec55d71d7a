"""The only tables that the admin edits directly: who can sign in, and their roles."""

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User

from skills.admin.sites import site
from skills.models import Member


@admin.register(User, site=site)
class AccountAdmin(UserAdmin):
    list_display = ["username", "email", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_superuser", "is_active"]
    readonly_fields = ["last_login", "date_joined"]
    fieldsets = [(None, {"fields": ["username", "password", "email", "is_active", "is_superuser", *readonly_fields]})]


@admin.register(Member, site=site)
class MemberAdmin(admin.ModelAdmin):
    list_display = ["user", "project", "role"]
    list_filter = ["role", "project"]
    search_fields = ["user__username", "project__slug"]
    autocomplete_fields = ["user", "project"]
    ordering = ["project", "user__username"]
