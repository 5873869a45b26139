"""A project's members, and invitations to join it."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.response import Response

from annotation import team
from annotation.api.base import Endpoints, Input, Request, RoleName, author, needs
from annotation.models import Project, Role


class MemberSerializer(s.Serializer):
    id = s.IntegerField()
    username = s.CharField(source="user.username")
    role = RoleName()


class ChosenRole(Input):
    role = RoleName()


class Members(Endpoints):
    serializer_class = MemberSerializer

    @needs(Role.VIEWER)
    def list(self, request: Request, project: Project) -> Response:
        """The team. People join through an invitation."""
        return self.page(project.members.select_related("user").order_by("pk"))

    @extend_schema(request=ChosenRole)
    @needs(Role.ADMIN, even_archived=True)
    def update(self, request: Request, project: Project, pk: int) -> Response:
        """Change a member's role."""
        member = get_object_or_404(project.members, pk=pk)
        team.set_role(project, request.user, member, self.sent(ChosenRole)["role"])
        return self.one(member)

    @needs(Role.ADMIN, even_archived=True)
    def destroy(self, request: Request, project: Project, pk: int) -> Response:
        """Remove a member. Their work stays."""
        team.remove(project, request.user, get_object_or_404(project.members, pk=pk))
        return Response(status=204)


class InvitationSerializer(s.Serializer):
    id = s.IntegerField()
    role = RoleName()
    author = author()
    created = s.DateTimeField()
    link = s.CharField(required=False, help_text="Given only when the invitation is made.")


class Invitations(Endpoints):
    serializer_class = InvitationSerializer

    @needs(Role.ADMIN)
    def list(self, request: Request, project: Project) -> Response:
        """The invitations that can still be used."""
        return self.page(team.invitations(project))

    @extend_schema(request=ChosenRole, responses={201: InvitationSerializer})
    @needs(Role.ADMIN, even_archived=True)
    def create(self, request: Request, project: Project) -> Response:
        """Make a link with which one person joins."""
        invitation, path = team.invite(project, request.user, self.sent(ChosenRole)["role"])
        return Response({**self.get_serializer(invitation).data, "link": request.build_absolute_uri(path)}, 201)

    @needs(Role.ADMIN, even_archived=True)
    def destroy(self, request: Request, project: Project, pk: int) -> Response:
        """Withdraw an invitation."""
        team.revoke(project, request.user, get_object_or_404(project.invitations, pk=pk))
        return Response(status=204)
